//! Whether a series of live sizes keeps growing.

/// Each quarter of a run needs two readings, so that a single peak is not mistaken for the quarter's minimum.
pub(super) const FEWEST_READINGS: usize = 8;
/// Less growth than this, in bytes, is noise.
pub(super) const LEAST_GROWTH: u64 = 32 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trend {
    Level,
    /// The size grew late in the run. A longer run would show whether it keeps growing.
    Unsettled,
    Growing,
}

fn lowest(sizes: &[u64]) -> u64 {
    sizes.iter().copied().min().unwrap_or(0)
}

fn lower_quartile(sizes: &[u64]) -> u64 {
    *sizes.to_vec().select_nth_unstable(sizes.len() / 4).1
}

/// The floors, or low points, of the last three quarters and of the last eighth.
fn floors(live: &[u64], floor: fn(&[u64]) -> u64) -> [u64; 4] {
    let count = live.len();
    let [second, third, fourth] = [1, 2, 3].map(|at| floor(&live[count * at / 4..count * (at + 1) / 4]));
    [second, third, fourth, floor(&live[count - (count / 8).max(1)..])]
}

/// Whether each floor is above the last by a tenth of the total growth. A leak passes this test, while a cache that is
/// filling up slows down and fails it.
fn is_steady(floors: [u64; 4]) -> bool {
    let growth = floors[3].saturating_sub(floors[0]);
    growth >= LEAST_GROWTH && floors.windows(2).all(|pair| pair[1] >= pair[0] + growth / 10)
}

impl Trend {
    /// The trend of at least four sizes. It compares each quarter's floor, so memory that is freed again does not
    /// count.
    pub fn of(live: &[u64]) -> Trend {
        let count = live.len();
        let [second, _, fourth, end] = floors(live, lowest);
        if end < second + LEAST_GROWTH {
            return Trend::Level;
        }
        // Try the lower quartiles too, because the minimum may have been read while a structure was being rebuilt.
        if is_steady(floors(live, lowest)) || is_steady(floors(live, lower_quartile)) {
            return Trend::Growing;
        }
        // A leaking buffer grows in jumps: it doubles, then stays level for twice as long. Look for repeated jumps.
        let jumps: Vec<_> = (1..count).filter(|&at| live[at] > live[at - 1] + live[at - 1] / 4).collect();
        let never_falls = live.windows(2).all(|pair| pair[1] >= pair[0] - pair[0] / 8);
        let is_habit = never_falls && jumps.iter().filter(|&&at| at * 2 < count).count() >= 2;
        let last_jump = jumps.last().filter(|_| is_habit).copied().unwrap_or(0);
        // A batch that fills and empties is not a leak. Its late peaks are no higher than its earlier ones.
        let peak = |part: &[u64]| part.iter().copied().max().unwrap_or(0);
        let (earlier, late) = live.split_at(count * 3 / 4);
        let is_cycling =
            peak(late) <= peak(earlier) + peak(earlier) / 8 && lowest(&live[count / 2..]) < peak(earlier) / 2;
        if last_jump * 4 >= count * 3 {
            Trend::Growing
        } else if last_jump * 2 >= count || end >= fourth + LEAST_GROWTH && !is_cycling {
            Trend::Unsettled
        } else {
            Trend::Level
        }
    }
}

//! Whether a series of live sizes keeps growing.

/// Each quarter of a run needs two readings, so that one peak cannot pass for its floor.
pub(super) const FEWEST_READINGS: usize = 8;
/// Less growth than this, in bytes, is noise.
const LEAST_GROWTH: u64 = 32 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trend {
    Level,
    /// It grew late in the run, and a longer one would tell whether that goes on.
    Unsettled,
    Growing,
}

impl Trend {
    /// Takes at least [`FEWEST_READINGS`] sizes. It goes by each quarter's floor, so what is freed again never counts.
    pub fn of(live: &[u64]) -> Trend {
        let count = live.len();
        let floor = |part: &[u64]| part.iter().copied().min().unwrap_or(0);
        let [_, second, third, fourth] = [0, 1, 2, 3].map(|at| floor(&live[count * at / 4..count * (at + 1) / 4]));
        let end = floor(&live[count - (count / 8).max(1)..]);
        if end < second + LEAST_GROWTH {
            return Trend::Level;
        }
        // Steady growth puts a fifth of itself or more into each of these rises. A cache that fills up slows down.
        let rises = [(second, third), (third, fourth), (fourth, end)].map(|(from, to)| to.saturating_sub(from));
        if rises.iter().all(|&rise| rise >= (end - second) / 10) {
            return Trend::Growing;
        }
        // An array or a table doubles, and is then level for as long again.
        let jumps: Vec<_> = (1..count).filter(|&at| live[at] > live[at - 1] + live[at - 1] / 4).collect();
        let is_habit = live.is_sorted() && jumps.iter().filter(|&&at| at * 2 < count).count() >= 2;
        let last_jump = jumps.last().filter(|_| is_habit).copied().unwrap_or(0);
        if last_jump * 4 >= count * 3 {
            Trend::Growing
        } else if last_jump * 2 >= count || rises[2] >= LEAST_GROWTH {
            Trend::Unsettled
        } else {
            Trend::Level
        }
    }
}

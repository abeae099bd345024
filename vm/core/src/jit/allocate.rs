//! Register allocation. Each value keeps one location for its whole life, so exits and edges need no fixing up. Lives
//! are short, since none crosses a call, and the values that are used most densely choose first.
use super::ir::{Graph, NodeId, Op, Repr};
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// A constant, or a result that nothing uses.
    None,
    /// An index of the back end's registers for integers and pointers.
    General(u8),
    Float(u8),
    /// A word of the native frame.
    Spill(u16),
}

pub struct Allocation {
    pub locations: Vec<Location>,
    pub spill_words: usize,
    /// Each poll, with a value that lives across it. They are sorted by the poll.
    across_polls: Vec<(u32, NodeId)>,
}

impl Allocation {
    pub fn live_across(&self, poll: NodeId) -> impl Iterator<Item = &NodeId> {
        let own = &self.across_polls[self.across_polls.partition_point(|it| it.0 < poll.0)..];
        own.iter().take_while(move |it| it.0 == poll.0).map(|it| &it.1)
    }
}

/// A node reads its inputs at an even position, and writes its result at the next.
type Ranges = Vec<Range<u32>>;

/// Values that share a location, because a phi joins them and their lives do not overlap.
#[derive(Default)]
struct Bundle {
    ranges: Ranges,
    weight: f32,
}

fn sort_and_join(ranges: &mut Ranges) {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, last| {
        let touches = next.start <= last.end;
        last.end = if touches { last.end.max(next.end) } else { last.end };
        touches
    });
}

fn overlap(a: &Ranges, b: &Ranges) -> bool {
    let (few, many) = if a.len() < b.len() { (a, b) } else { (b, a) };
    few.iter()
        .any(|range| many.get(many.partition_point(|it| it.end <= range.start)).is_some_and(|it| it.start < range.end))
}

/// The life and the weight of every value, and the positions of the polls.
fn lives(graph: &Graph) -> (Vec<Bundle>, Vec<(u32, NodeId)>) {
    let mut lives: Vec<Bundle> = graph.nodes.iter().map(|_| Bundle::default()).collect();
    let mut spans = vec![0..0; graph.blocks.len()];
    let mut predecessors = vec![Vec::new(); graph.blocks.len()];
    let mut definitions = vec![(usize::MAX, 0); graph.nodes.len()];
    let (mut uses, mut polls, mut position) = (Vec::new(), Vec::new(), 0);
    for &index in &graph.layout {
        let (block, start) = (&graph.blocks[index], position);
        let weight = if block.is_cold { 0.05 } else { 8f32.powi(block.depth.min(6).into()) };
        block.successors.iter().for_each(|&next| predecessors[next].push(index));
        block.phis.iter().for_each(|phi| definitions[phi.index()] = (index, start));
        position += 2;
        let mut add_use = |value: NodeId, position: u32, weight: f32| {
            if !graph[value].op.is_constant() {
                uses.push((value.0, index, position));
                lives[value.index()].weight += weight;
            }
        };
        for &id in &block.nodes {
            graph[id].inputs().for_each(|input| add_use(input, position, weight));
            graph.snapshot_values(id).for_each(|value| add_use(value, position, 0.0));
            polls.extend((graph[id].op == Op::Poll).then_some((position, id)));
            definitions[id.index()] = (index, position + 1);
            position += 2;
        }
        block.moves.iter().for_each(|&(_, input)| add_use(input, position - 2, weight));
        block.nodes.iter().for_each(|id| lives[id.index()].weight += weight);
        spans[index] = start..position;
    }

    // From each use, the value is live on every path back to its definition.
    uses.sort_unstable();
    let (mut is_live_out, mut pending) = (vec![u32::MAX; graph.blocks.len()], Vec::new());
    for uses in uses.chunk_by(|a, b| a.0 == b.0) {
        let value = uses[0].0;
        let ((home, born), ranges) = (definitions[value as usize], &mut lives[value as usize].ranges);
        let last_uses = uses.chunk_by(|a, b| a.1 == b.1).filter_map(<[_]>::last);
        pending.extend(last_uses.map(|&(_, block, position)| (block, position + 1)));
        while let Some((block, end)) = pending.pop() {
            ranges.push(if block == home { born } else { spans[block].start }..end);
            assert!(block == home || block != graph.layout[0], "a value is defined on every path to its use");
            for &earlier in predecessors[block].iter().filter(|_| block != home) {
                if std::mem::replace(&mut is_live_out[earlier], value) != value {
                    pending.push((earlier, spans[earlier].end));
                }
            }
        }
        sort_and_join(ranges);
    }
    (lives, polls)
}

/// The positions at which one location is taken.
struct Occupancy(Vec<u64>);

impl Occupancy {
    fn words(ranges: &Ranges) -> impl Iterator<Item = (usize, u64)> {
        ranges.iter().flat_map(|&Range { start, end }| {
            (start / 64..end.div_ceil(64)).map(move |word| {
                let (low, high) = (start.saturating_sub(64 * word), (end - 64 * word).min(64));
                (word as usize, u64::MAX << low & u64::MAX >> (64 - high))
            })
        })
    }

    fn try_take(&mut self, ranges: &Ranges) -> bool {
        let is_free = Occupancy::words(ranges).all(|(word, bits)| self.0[word] & bits == 0);
        Occupancy::words(ranges).filter(|_| is_free).for_each(|(word, bits)| self.0[word] |= bits);
        is_free
    }
}

/// `registers` is how many the back end has, for integers and for floats. Those that come first are preferred.
pub fn allocate(graph: &Graph, registers: [usize; 2]) -> Allocation {
    let (mut bundles, polls) = lives(graph);
    let mut across_polls = Vec::new();
    for (value, range) in (0..).zip(&bundles).flat_map(|(value, it)| it.ranges.iter().map(move |it| (value, it))) {
        let later = polls[polls.partition_point(|&(position, _)| position < range.start)..].iter();
        let inside = later.take_while(|&&(position, _)| position + 1 < range.end);
        across_polls.extend(inside.map(|&(_, poll)| (poll.0, NodeId(value))));
    }
    across_polls.sort_unstable_by_key(|it| it.0);

    let mut leaders: Vec<usize> = (0..bundles.len()).collect();
    let leader_of = |leaders: &[usize], value: usize| {
        std::iter::successors(Some(value), |&it| Some(leaders[it]).filter(|&next| next != it)).last().unwrap_or(value)
    };
    let mut joining: Vec<_> = graph.layout.iter().map(|&index| &graph.blocks[index]).collect();
    joining.sort_by_key(|block| (block.is_cold, std::cmp::Reverse(block.depth)));
    for &(phi, input) in joining.iter().flat_map(|block| &block.moves).filter(|it| !graph[it.1].op.is_constant()) {
        let (mut a, mut b) = (leader_of(&leaders, phi.index()), leader_of(&leaders, input.index()));
        if bundles[a].ranges.len() < bundles[b].ranges.len() {
            (a, b) = (b, a);
        }
        if a != b && !overlap(&bundles[a].ranges, &bundles[b].ranges) {
            let Bundle { ranges, weight } = std::mem::take(&mut bundles[b]);
            bundles[a].ranges.extend(ranges);
            sort_and_join(&mut bundles[a].ranges);
            (bundles[a].weight, leaders[b]) = (bundles[a].weight + weight, a);
        }
    }

    let length = |bundle: &Bundle| bundle.ranges.iter().map(Range::len).sum::<usize>() as f32;
    let used = bundles.iter().enumerate().filter(|(_, bundle)| !bundle.ranges.is_empty());
    let mut by_density: Vec<_> = used.map(|(value, bundle)| (bundle.weight / length(bundle).sqrt(), value)).collect();
    by_density.sort_by(|a, b| b.0.total_cmp(&a.0));
    let words = bundles.iter().filter_map(|it| it.ranges.last()).map(|it| it.end as usize / 64 + 1).max().unwrap_or(0);
    let vacant = || Occupancy(vec![0; words]);
    let mut files = registers.map(|count| (0..count).map(|_| vacant()).collect::<Vec<_>>());
    let (mut spills, mut locations) = (Vec::<Occupancy>::new(), vec![Location::None; bundles.len()]);
    for (_, value) in by_density {
        let (ranges, is_float) = (&bundles[value].ranges, graph.nodes[value].repr == Repr::Float);
        let file = &mut files[usize::from(is_float)];
        locations[value] = match file.iter_mut().position(|register| register.try_take(ranges)) {
            Some(register) if is_float => Location::Float(register as u8),
            Some(register) => Location::General(register as u8),
            None => Location::Spill(spills.iter_mut().position(|word| word.try_take(ranges)).unwrap_or_else(|| {
                let mut word = vacant();
                word.try_take(ranges);
                spills.push(word);
                spills.len() - 1
            }) as u16),
        };
    }
    let locations = (0..bundles.len()).map(|value| locations[leader_of(&leaders, value)]).collect();
    Allocation { locations, spill_words: spills.len(), across_polls }
}

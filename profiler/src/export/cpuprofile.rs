use super::START_MICROS;
use super::call_frame::CallFrame;
use crate::model::{Metric, Profile};
use serde_json::json;
use std::collections::BTreeMap;
use std::io::{self, Write};

pub(super) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let (tree, node_of) = profile.stacks.call_tree();
    let mut hits_by_line = vec![BTreeMap::<u32, u64>::new(); tree.count()];
    for (stack, hits) in profile.stacks.iter().zip(profile.own_values(Metric::Samples)).filter(|&(_, hits)| hits != 0) {
        *hits_by_line[node_of[stack.index()].index()].entry(profile.stacks.frame(stack).line).or_default() += hits;
    }

    out.write_all(b"{\"nodes\":[")?;
    let mut separator = "";
    for ((node, children), hits) in tree.iter().zip(tree.children()).zip(hits_by_line) {
        let children: Vec<_> = children.iter().map(|child| child.file_id()).collect();
        let lines: Vec<_> = hits.range(1..).map(|(line, ticks)| json!({"line": line, "ticks": ticks})).collect();
        let node = json!({"id": node.file_id(), "callFrame": CallFrame::of(tree.leaf(node)),
            "hitCount": hits.values().sum::<u64>(), "children": children, "positionTicks": lines});
        write!(out, "{}{node}", std::mem::replace(&mut separator, ",\n"))?;
    }

    let interval = profile.period / 1000;
    out.write_all(b"],\n\"samples\":[")?;
    separator = "";
    profile.timeline.for_each(interval, |stack, _| {
        write!(out, "{}{}", std::mem::replace(&mut separator, ","), node_of[stack.index()].file_id())
    })?;
    out.write_all(b"],\n\"timeDeltas\":[")?;
    separator = "";
    let mut previous = 0;
    profile.timeline.for_each(interval, |_, micros| {
        write!(out, "{}{}", std::mem::replace(&mut separator, ","), micros - std::mem::replace(&mut previous, micros))
    })?;
    let end = START_MICROS.saturating_add(previous.max(profile.duration.as_micros() as u64));
    writeln!(out, "],\n\"startTime\":{START_MICROS},\"endTime\":{end}}}")
}

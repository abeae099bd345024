use super::call_frame::CallFrame;
use crate::model::{Metric, Profile, Unit, Visit};
use serde_json::json;
use std::io::{self, Write};

pub(super) fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let metric = if profile.shown.unit() == Unit::Bytes { profile.shown } else { Metric::LiveBytes };
    let (tree, own) = profile.call_tree(metric);
    let mut separator = "{\"head\":";
    for visit in tree.walk() {
        match visit {
            Visit::Enter(node) => {
                let (frame, size, id) = (json!(CallFrame::of(tree.leaf(node))), own[node.index()], node.file_id());
                write!(out, "{separator}{{\"callFrame\":{frame},\"selfSize\":{size},\"id\":{id},\"children\":[")?;
                separator = "\n";
            }
            Visit::Leave(_) => {
                out.write_all(b"]}")?;
                separator = ",\n";
            }
        }
    }
    // Single samples are not kept, so each node has one that stands for all of its own.
    let sized = tree.iter().zip(own).filter(|&(_, size)| size != 0);
    let samples = sized.map(|(node, size)| json!({"size": size, "nodeId": node.file_id(), "ordinal": node.file_id()}));
    writeln!(out, ",\n\"samples\":{}}}", samples.collect::<serde_json::Value>())
}

//! A plan in Graphviz's language. No name can hold a quote or a backslash.

use super::frozen::Frozen;
use super::planner::{Lane, Op};
use super::step::lane_name;

pub fn picture(Frozen { outline, schedule, .. }: &Frozen) -> String {
    let mut lines =
        vec![format!("digraph \"{}\" {{", outline.graph), "  node [shape=box, fontname=monospace];".into()];
    for (number, Lane { device, stream, steps }) in schedule.lanes.iter().enumerate() {
        lines.push(format!(
            "  subgraph cluster_{number} {{\n    label=\"{}\";",
            lane_name(&outline.name_of(*device), *stream)
        ));
        for &step in steps {
            let style = match schedule.steps[step].op {
                Op::Launch { .. } => "style=filled, fillcolor=palegreen",
                Op::Copy { .. } => "style=filled, fillcolor=lightblue",
                _ => "color=gray",
            };
            lines.push(format!(
                "    step{step} [label=\"{}\", {style}];",
                outline.step(schedule, step).action
            ));
        }
        lines.extend(steps.windows(2).map(|pair| format!("    step{} -> step{};", pair[0], pair[1])));
        lines.push("  }".into());
    }
    for (number, planned) in schedule.steps.iter().enumerate() {
        if let Op::Barrier { step } = planned.op {
            lines.push(format!("  step{step} -> step{number} [style=dashed];"));
        }
    }
    lines.join("\n") + "\n}\n"
}

//! Random operations on a warp, which may stand under any condition, and atomics whose order does not show.

use crate::generator::{Context, Generator};

impl Generator {
    pub fn with_the_warp(&mut self, context: &Context) -> String {
        self.assignment(context, |generator, context, ty| {
            let (value, lane) = (generator.expr(context, ty, 1, false), generator.below(context, 40, false));
            let (condition, width) = (generator.condition(context, 0, false), generator.pick(&[2, 8, 32]));
            let shuffle = generator.pick(&["shuffle", "shuffle_up", "shuffle_down", "shuffle_xor"]);
            match generator.rng.u32(..8) {
                0 => format!("acc.{shuffle}({value} as {ty}, {lane})"),
                1 => format!("acc.{shuffle}_within({value} as {ty}, {lane}, {width})"),
                2 => format!("acc.warp_sum({value} as u32) as {ty}"),
                3 => format!("acc.warp_any({condition}) as u8 as {ty}"),
                4 if context.is_together => format!("acc.sync_block_count({condition}) as {ty}"),
                5 => format!("(acc.ballot({condition}) % 251) as {ty}"),
                _ => format!("(acc.active_mask() % 251) as {ty}"),
            }
        })
    }

    /// On the thread's own row.
    pub fn atomic(&mut self, context: &Context) -> String {
        let (update, scope) =
            (self.pick(&["add", "sub", "min", "xor", "decrement"]), self.pick(&["Block", "Grid"]));
        let (at, value) = (self.below(context, 40, false), self.expr(context, "u64", 1, false));
        let call = format!("acc.atomic_{update}::<{scope}>(&mut out[g * 48 + at], value)");
        let found = self.assignment(context, |_, _, ty| format!("found as {ty}"));
        format!("{{\nlet (value, at): (u64, usize) = ({value}, {at});\nlet found = {call};\n{found}}}\n")
    }
}

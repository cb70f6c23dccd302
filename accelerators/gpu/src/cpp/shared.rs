//! Where a kernel's shared arrays lie. Those sized at launch share the block's dynamic memory, and so do all, if the rest
//! are more than a kernel may declare.

use super::types::{constant, scalar};
use super::{Printer, grid_barrier};
use guanaco_core::SHARED_ALIGNMENT as ALIGNMENT;
use guanaco_core::ir::{Program, Space};

const MOST_DECLARED_BYTES: usize = 48 << 10;

fn aligned(bytes: usize) -> usize {
    bytes.checked_next_multiple_of(ALIGNMENT).unwrap_or(usize::MAX)
}

/// The bytes of a kernel's shared arrays.
#[derive(Clone, Copy)]
pub struct SharedBytes {
    /// Those that its code declares.
    pub declared: usize,
    /// Those that a launch must ask for.
    pub dynamic: usize,
}

impl SharedBytes {
    pub fn of(program: &Program, words: &[u64], threads: usize) -> Self {
        let sized = |space: Space| match space {
            Space::SizedAtLaunch { word, element_bytes } => {
                let len = words[word + 1].saturating_mul(threads as u64).saturating_add(words[word]);
                aligned((len as usize).saturating_mul(element_bytes))
            }
            _ => 0,
        };
        let sized = program.memories.iter().map(|memory| sized(memory.space)).fold(0, usize::saturating_add);
        let (own, fixed) = (own_bytes(program), fixed_bytes(program));
        if can_declare(program) {
            Self { declared: own + fixed, dynamic: sized }
        } else {
            Self { declared: own, dynamic: fixed.saturating_add(sized) }
        }
    }

    /// Those that do not depend on a launch's arguments.
    pub fn fixed(program: &Program) -> usize {
        fixed_bytes(program).saturating_add(own_bytes(program))
    }

    pub fn total(self) -> usize {
        self.declared.saturating_add(self.dynamic)
    }
}

fn own_bytes(program: &Program) -> usize {
    if program.waits_for_grid { grid_barrier::SHARED_BYTES } else { 0 }
}

fn can_declare(program: &Program) -> bool {
    fixed_bytes(program) <= MOST_DECLARED_BYTES - own_bytes(program)
}

fn fixed_bytes(program: &Program) -> usize {
    let bytes = |space: Space| if let Space::Shared { bytes } = space { aligned(bytes.max(1)) } else { 0 };
    program.memories.iter().map(|memory| bytes(memory.space)).fold(0, usize::saturating_add)
}

impl Printer<'_> {
    /// Declares and zeroes them.
    pub(super) fn shared_arrays(&mut self) {
        let (threads, can_declare) = (self.threads(), can_declare(self.program));
        let (mut offset, mut has_any) = (String::new(), false);
        for (at, memory) in self.program.memories.iter().enumerate() {
            let bytes = match memory.space {
                Space::Shared { bytes } => bytes.to_string(),
                Space::SizedAtLaunch { word, element_bytes } => {
                    format!("(u32)((w{word} + w{} * {threads}) * {element_bytes})", word + 1)
                }
                Space::ReadOnly | Space::Writable => continue,
            };
            let (unit, len) = (scalar(memory.unit), format!("{bytes} / {}", memory.unit.size()));
            let qualifiers = format!("__shared__ __attribute__((aligned({ALIGNMENT})))");
            if can_declare && matches!(memory.space, Space::Shared { .. }) {
                self.line(format!("{qualifiers} {unit} m{at}[{len} + ({len} == 0)];"));
            } else {
                if offset.is_empty() {
                    self.line(format!("extern {qualifiers} u8 dynamic[];"));
                }
                self.line(format!("{unit}* m{at} = ({unit}*)(dynamic{offset});"));
                offset += &format!(" + ({bytes} + {ALIGNMENT} - 1) / {ALIGNMENT} * {ALIGNMENT}");
            }
            let zero = constant(memory.unit, 0);
            self.line(format!("for (int i = threadIdx.x; i < {len}; i += {threads}) m{at}[i] = {zero};"));
            has_any = true;
        }
        if has_any {
            self.line("__syncthreads();");
        }
    }
}

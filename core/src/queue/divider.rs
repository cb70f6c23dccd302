//! Settles a launch's work division, from what the device can tell of the kernel.

use crate::arguments::Argument;
use crate::backend::Backend;
use crate::kernel::Products;
use crate::{Dim, Division, Error, Extents, KernelNeeds, Kind, Properties, Request, Result, WorkDiv};

pub(crate) struct Divider<'a> {
    pub backend: &'a dyn Backend,
    pub properties: &'a Properties,
    pub kernel: &'a Products,
    pub arguments: &'a [Argument<'a>],
    pub index: Kind,
    pub is_cooperative: bool,
}

impl Divider<'_> {
    /// A valid division, and its extents unless its grid is empty.
    #[inline]
    pub fn divide<N: Dim>(&self, division: &Division<N>) -> Result<(WorkDiv<N>, Option<Extents>)> {
        match division {
            Division::Given(given) => Ok((*given, self.checked(given)?)),
            Division::Chosen(request) => self.choose(&request.unless_fixed(self.kernel.threads)),
        }
    }

    #[inline]
    fn checked<N: Dim>(&self, division: &WorkDiv<N>) -> Result<Option<Extents>> {
        let extents = division.checked(self.properties, self.index)?;
        if let (Some(extents), Some(threads)) = (&extents, self.kernel.threads)
            && extents.threads[0] != threads
        {
            let reason = format!("kernel `{}` takes blocks of {threads} threads", self.kernel.name);
            return Err(Error::WorkDiv { division: division.to_string(), reason });
        }
        Ok(extents.map(|extents| Extents { is_cooperative: self.is_cooperative, ..extents }))
    }

    /// Each choice may show more of what the kernel needs. That only ever lowers a limit, so the loop ends.
    fn choose<N: Dim>(&self, request: &Request<N>) -> Result<(WorkDiv<N>, Option<Extents>)> {
        let (device, mut needs) = (self.properties, self.backend.needs(self.kernel, N::USIZE));
        for argument in self.arguments {
            let Argument::Value(value) = argument else { continue };
            let [for_block, per_thread] = value.shared_bytes();
            needs.block_shared_bytes = needs.block_shared_bytes.saturating_add(for_block);
            needs.thread_shared_bytes = needs.thread_shared_bytes.saturating_add(per_thread);
        }
        loop {
            // Code is compiled for its block, so one that must be larger than the registers like makes do with fewer.
            let division = WorkDiv::choose(request, device, &needs).or_else(|_| {
                WorkDiv::choose(request, device, &KernelNeeds { thread_registers: 0, ..needs })
            })?;
            let (extents, known) = (self.checked(&division)?, needs);
            if let Some(extents) = &extents {
                self.backend.measure(self.kernel, extents, self.arguments, &mut needs)?;
            }
            if needs == known {
                return Ok((division, extents));
            }
        }
    }
}

//! The feature `explain`, under which lane code says how it runs each `for` loop.

use super::{Emitter, sweeps};
use crate::dependency;
use crate::tree::{Pace, Rvalue, Sweep, Var};
use proc_macro2::TokenStream;
use quote::quote;

impl Emitter<'_> {
    fn site_to_explain(&self, counter: Var) -> Option<TokenStream> {
        (cfg!(feature = "explain") && !dependency::is_guanaco()).then(|| self.function.names.site(counter))
    }

    /// Goes beside a definition, in case it is of a loop's counter.
    pub(super) fn explain_loop(&self, var: Var, value: &Rvalue) -> Option<TokenStream> {
        let site = self.site_to_explain(var).filter(|_| matches!(value, Rvalue::Counter { .. }))?;
        let reason = self.refusals.get(&sweeps::place(&self.function.names, var))?;
        let how = format!("this loop has a thread in each lane, and not an iteration, since {reason}");
        Some(quote!(__lanes::explain(#site, #how);))
    }

    /// Goes where `__sweep` is ready to run.
    pub(super) fn explain_sweep(&self, sweep: &Sweep) -> Option<TokenStream> {
        let site = self.site_to_explain(sweep.counter)?;
        Some(match sweep.pace {
            Pace::InLanes { .. } => quote!(__sweep.explain(#site);),
            Pace::Alone(_) => {
                quote!(__lanes::explain(#site, "this loop is scalar code, since each thread starts it in a place of its own");)
            }
        })
    }
}

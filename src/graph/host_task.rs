//! Tasks that call a function on the host.

use super::handles::Key;
use super::{Array, Scalar};
use crate::{Element, Error, Readable, Result, Value};
use guanaco_core::backend::Address;
use std::any::Any;
use std::ptr::with_exposed_provenance_mut as pointer;
use std::slice;
use std::sync::{Arc, Mutex};

/// What a host task returns. An error fails the run.
pub type HostResult = Result<(), Box<dyn std::error::Error + Send + Sync>>;

/// What a host task takes: `&array`, `&mut array`, a scalar, or a tuple of up to eight of those.
pub trait HostArguments {
    #[doc(hidden)]
    type Held: Lend;

    #[doc(hidden)]
    fn held(self) -> Self::Held;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    Reads,
    Writes,
    Scalar,
}

/// Where a run has put a host task's arrays, and the scalars.
pub struct Lender<'a> {
    pub(super) start: &'a dyn Fn(usize) -> Address,
    pub(super) scalars: &'a [Box<dyn Any + Send + Sync>],
}

pub trait Lend: Send + 'static {
    type Lent<'a>;

    fn claims(&self, claims: &mut Vec<(Key, Claim)>);

    /// # Safety
    /// Each array that it claims is whole on the host, and may be used as it claims for as long as the lender is borrowed.
    unsafe fn lend<'a>(&self, from: &'a Lender<'_>) -> Self::Lent<'a>;
}

pub struct Written<T>(Array<T>);

impl<T: Readable> HostArguments for &Array<T> {
    type Held = Array<T>;

    fn held(self) -> Array<T> {
        *self
    }
}

impl<T: Element> HostArguments for &mut Array<T> {
    type Held = Written<T>;

    fn held(self) -> Written<T> {
        Written(*self)
    }
}

impl<T: Value> HostArguments for Scalar<T> {
    type Held = Self;

    fn held(self) -> Self {
        self
    }
}

impl<T: Readable> Lend for Array<T> {
    type Lent<'a> = &'a [T];

    fn claims(&self, claims: &mut Vec<(Key, Claim)>) {
        claims.push((self.key, Claim::Reads));
    }

    unsafe fn lend<'a>(&self, from: &'a Lender<'_>) -> &'a [T] {
        // SAFETY: the trait's contract.
        unsafe { slice::from_raw_parts(pointer((from.start)(self.key.index)), self.len) }
    }
}

impl<T: Element> Lend for Written<T> {
    type Lent<'a> = &'a mut [T];

    fn claims(&self, claims: &mut Vec<(Key, Claim)>) {
        claims.push((self.0.key, Claim::Writes));
    }

    unsafe fn lend<'a>(&self, from: &'a Lender<'_>) -> &'a mut [T] {
        // SAFETY: the trait's contract.
        unsafe { slice::from_raw_parts_mut(pointer((from.start)(self.0.key.index)), self.0.len) }
    }
}

impl<T: Value> Lend for Scalar<T> {
    type Lent<'a> = T;

    fn claims(&self, claims: &mut Vec<(Key, Claim)>) {
        claims.push((self.key, Claim::Scalar));
    }

    unsafe fn lend(&self, from: &Lender<'_>) -> T {
        *from.scalars[self.key.index].downcast_ref().expect("a handle has its scalar's type")
    }
}

macro_rules! tuples {
    ($($($part:ident $at:tt)*;)*) => {$(
        #[allow(clippy::unused_unit)]
        impl<$($part: HostArguments),*> HostArguments for ($($part,)*) {
            type Held = ($($part::Held,)*);

            fn held(self) -> Self::Held {
                ($(self.$at.held(),)*)
            }
        }

        #[allow(unused, clippy::unused_unit, reason = "the empty tuple")]
        impl<$($part: Lend),*> Lend for ($($part,)*) {
            type Lent<'a> = ($($part::Lent<'a>,)*);

            fn claims(&self, claims: &mut Vec<(Key, Claim)>) {
                $(self.$at.claims(claims);)*
            }

            unsafe fn lend<'a>(&self, from: &'a Lender<'_>) -> Self::Lent<'a> {
                // SAFETY: the same contract.
                unsafe { ($(self.$at.lend(from),)*) }
            }
        }
    )*};
}

tuples! {
    ;
    A 0;
    A 0 B 1;
    A 0 B 1 C 2;
    A 0 B 1 C 2 D 3;
    A 0 B 1 C 2 D 3 E 4;
    A 0 B 1 C 2 D 3 E 4 F 5;
    A 0 B 1 C 2 D 3 E 4 F 5 G 6;
    A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7;
}

type Function = dyn FnMut(&Lender<'_>) -> HostResult + Send;

#[derive(Clone)]
pub(super) struct HostTask {
    pub claims: Vec<(Key, Claim)>,
    function: Arc<Mutex<Box<Function>>>,
}

impl HostTask {
    pub fn new<H: Lend>(
        held: H,
        mut function: impl for<'a> FnMut(H::Lent<'a>) -> HostResult + Send + 'static,
    ) -> Self {
        let mut claims = Vec::new();
        held.claims(&mut claims);
        // SAFETY: only `call` reaches this, and its caller promises the same.
        let function = move |lender: &Lender<'_>| function(unsafe { held.lend(lender) });
        Self { claims, function: Arc::new(Mutex::new(Box::new(function))) }
    }

    /// # Safety
    /// As for [`Lend::lend`].
    pub unsafe fn call(&self, lender: &Lender<'_>) -> Result<()> {
        guanaco_core::lock(&self.function)(lender).map_err(|error| Error::Host(error.to_string()))
    }
}

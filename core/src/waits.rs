//! Whether a function that takes `acc` may wait at a barrier. The answer is a type that the function returns, since
//! only rustc knows which method a call reaches.

#![allow(missing_docs, reason = "only the macros call these")]

use crate::ir::Sym;
use std::marker::PhantomData;

pub trait Answer: Copy + 'static {
    const IS_YES: bool;
}

#[derive(Clone, Copy)]
pub struct Known<const IS_YES: bool>;

impl<const IS_YES: bool> Answer for Known<IS_YES> {
    const IS_YES: bool = IS_YES;
}

impl<A: Answer, B: Answer> Answer for (A, B) {
    const IS_YES: bool = A::IS_YES | B::IS_YES;
}

/// Carries the answer of one call to the decisions around it, which may come before it.
#[derive(Clone, Copy)]
pub struct Waits<A>(PhantomData<A>);

impl<A: Answer> Waits<A> {
    /// An answer that [`of`](Self::of) settles.
    pub const OPEN: Self = Self(PhantomData);

    /// The result of a call, whose answer this is.
    #[inline(always)]
    pub fn of<R>(self, (result, _): (R, Self)) -> R {
        result
    }

    #[inline(always)]
    pub fn is_yes(self) -> bool {
        A::IS_YES
    }

    #[inline(always)]
    pub fn or<B: Answer>(self, _: Waits<B>) -> Waits<(A, B)> {
        Waits::OPEN
    }
}

/// An argument of a call that is never made, and only settles a type. As a reference it can be `'static`, so that the
/// answer's type borrows nothing.
pub fn never<T>() -> T {
    unreachable!("only its type is used")
}

/// The same, for a value like this one.
pub fn never_like<T>(_: &T) -> Sym<T> {
    never()
}

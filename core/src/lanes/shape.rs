//! How a value differs between the threads of a block. Shapes are types, so that they cross calls to
//! generic helpers in other crates, and so that rustc compiles only the code for the shape in hand.

use super::Both;
use crate::Value;
use std::marker::PhantomData;

/// A shape, as data.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum Form {
    Block,
    Group,
    Consecutive,
    Strided,
    Varying,
    Pair,
}

impl Form {
    /// Equality, for constant expressions.
    pub const fn is(self, other: Self) -> bool {
        self as u8 == other as u8
    }

    /// Whether all lanes of a group agree.
    pub const fn is_uniform(self) -> bool {
        matches!(self, Self::Block | Self::Group)
    }

    /// Whether each lane is the last plus a fixed step, wrapping.
    pub const fn is_linear(self) -> bool {
        !matches!(self, Self::Varying | Self::Pair)
    }
}

/// A shape. The associated types are the algebra, so that code that is generic over shapes needs no bounds.
///
/// # Safety
/// `Repr` is what the shape that `FORM` names documents. Only this module implements the trait.
pub unsafe trait Shape: Copy {
    /// Which shape this is.
    const FORM: Form;
    /// What a group holds of a `T`.
    type Repr<T: Value>: Copy;
    /// After an operation that keeps no pattern.
    type Mixed: Shape;
    /// After adding something that differs between groups.
    type InGroup: Shape;
    /// After multiplying by something that the block agrees on.
    type Scaled: Shape;
    /// After adding the lane number.
    type Shifted: Shape;
    /// Of an axis of a position other than the last.
    type Across: Shape;
    /// Of a tuple's first field.
    type First: Shape;
    /// Of a tuple's other fields.
    type Rest: Shape;
    /// Of a sum.
    type Plus<R: Shape>: Shape;
    /// Of a product.
    type Times<R: Shape>: Shape;
}

/// The shape of an arbitrary function of two values.
pub type Join<L, R> = <<L as Shape>::Mixed as Shape>::Plus<<R as Shape>::Mixed>;

macro_rules! shapes {
    ($(
        $(#[$doc:meta])* $name:ident holds $repr:ty {
            $mixed:ty, $in_group:ty, $scaled:ty, $shifted:ty, $across:ty; plus $plus:ty; times $times:ty
        }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name;

        // SAFETY: each row names its own form and representation.
        unsafe impl Shape for $name {
            const FORM: Form = Form::$name;
            type Repr<T: Value> = $repr;
            type Mixed = $mixed;
            type InGroup = $in_group;
            type Scaled = $scaled;
            type Shifted = $shifted;
            type Across = $across;
            type First = Self;
            type Rest = Self;
            type Plus<R: Shape> = $plus;
            type Times<R: Shape> = $times;
        }
    )*};
}

type Stepped<R> = <<R as Shape>::Shifted as Shape>::Scaled;

// The columns are Mixed, InGroup, Scaled, Shifted and Across.
shapes! {
    /// The same in the whole block.
    Block holds T { Block, Group, Block, Consecutive, Block; plus R; times R::Scaled }
    /// The same in a lane group, as the row of a 2-D position is.
    Group holds T {
        Group, Group, Group, Consecutive, Group; plus R::InGroup; times <R::Scaled as Shape>::InGroup
    }
    /// An integer, or a position's last axis, that grows by one from lane to lane. Holds lane 0.
    Consecutive holds T {
        Varying, Consecutive, Strided, Strided, Group; plus R::Shifted; times Stepped<R::Mixed>
    }
    /// The same with any step. Holds lane 0 and the step.
    Strided holds Both<T, T> {
        Varying, Strided, Strided, Strided, Group; plus Stepped<R>; times Stepped<R::Mixed>
    }
    /// Anything.
    Varying holds T::Lanes { Varying, Varying, Varying, Varying, Varying; plus Varying; times Varying }
}

/// A tuple whose fields keep their own shapes.
#[derive(Clone, Copy)]
pub struct Pair<First, Rest>(PhantomData<(First, Rest)>);

// SAFETY: it holds the head and the tail, each in its own shape.
unsafe impl<F: Shape, Others: Shape> Shape for Pair<F, Others> {
    const FORM: Form = Form::Pair;
    type Repr<T: Value> = Both<F::Repr<T::Head>, Others::Repr<T::Tail>>;
    type Mixed = Join<F, Others>;
    type InGroup = Varying;
    type Scaled = Varying;
    type Shifted = Varying;
    type Across = Varying;
    type First = F;
    type Rest = Others;
    type Plus<R: Shape> = Join<Self, R>;
    type Times<R: Shape> = Varying;
}

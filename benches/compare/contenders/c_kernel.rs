use guanaco::prelude::*;

const SOURCE: &str = concat!(
    include_str!("prelude.c"),
    include_str!("../nine/kernels.c"),
    include_str!("../others/kernels.c"),
    include_str!("../together/kernels.c"),
    include_str!("../overheads.c"),
);

/// An argument that is no buffer, as C takes it.
#[derive(Clone, Copy)]
pub enum Scalar {
    Narrow(u32),
    Wide(u64),
}

macro_rules! scalars {
    ($($ty:ty: |$value:ident| $scalar:expr;)*) => {$(
        impl From<$ty> for Scalar {
            fn from($value: $ty) -> Self {
                $scalar
            }
        }
    )*};
}

scalars! {
    usize: |value| i32::try_from(value).expect("a size fits an `int`").into();
    i32: |value| Self::Narrow(value.cast_unsigned());
    u32: |value| Self::Narrow(value);
    f32: |value| Self::Narrow(value.to_bits());
    f64: |value| Self::Wide(value.to_bits());
}

/// A launch of one of the kernels in C. Its arguments are the output, the inputs and then the scalars.
pub struct CKernel<'a> {
    pub name: &'a str,
    pub inputs: Vec<&'a [u8]>,
    pub scalars: Vec<Scalar>,
    /// With the fastest axis first.
    pub blocks: [usize; 3],
    pub threads: [usize; 3],
    /// How many times a run launches it.
    pub launches: usize,
}

impl<'a> CKernel<'a> {
    pub fn new<D: Dim>(
        name: &'a str,
        division: WorkDiv<D>,
        inputs: Vec<&'a [u8]>,
        scalars: Vec<Scalar>,
    ) -> Self {
        let xyz = |extent: &[usize]| std::array::from_fn(|axis| *extent.iter().nth_back(axis).unwrap_or(&1));
        Self {
            name,
            inputs,
            scalars,
            blocks: xyz(&division.blocks),
            threads: xyz(&division.threads),
            launches: 1,
        }
    }

    /// A tile is as high as the block.
    pub fn source(&self) -> String {
        format!("#define TILE {}\n{SOURCE}", self.threads[1])
    }
}

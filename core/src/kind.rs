/// A primitive type, as data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub enum Kind {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    Bf16,
    F32,
    F64,
}

impl Kind {
    /// Equality, for constant expressions.
    pub const fn is(self, other: Self) -> bool {
        self as u8 == other as u8
    }

    /// Whether this is a float of any size.
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64) || self.is_half()
    }

    /// Whether this is `f16` or `bf16`. Each operation on one is done as an `f32`, and rounded.
    pub const fn is_half(self) -> bool {
        matches!(self, Self::F16 | Self::Bf16)
    }

    /// Whether this is a signed integer.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// Whether this is an integer of either sign.
    pub const fn is_integer(self) -> bool {
        !self.is_float() && !self.is(Self::Bool)
    }

    /// The size in bytes.
    pub const fn size(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 | Self::Bf16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// The least and the greatest value of an integer or a `bool`.
    pub const fn bounds(self) -> (i128, i128) {
        let count = 1 << (8 * self.size());
        match self {
            Self::Bool => (0, 1),
            _ if self.is_signed() => (-count / 2, count / 2 - 1),
            _ => (0, count - 1),
        }
    }

    /// The integer that these zero-extended bits stand for.
    pub const fn integer(self, bits: u64) -> i128 {
        let (least, greatest) = self.bounds();
        let value = bits as i128;
        if value > greatest { value + 2 * least } else { value }
    }
}

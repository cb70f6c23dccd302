//! Which lane each shuffle takes its value from.

macro_rules! shuffles {
    (|$own:ident, $amount:ident, $within:ident| $($name:ident: $rust:expr => $cpp:literal;)*) => {
        /// A shuffle, as data.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs)]
        pub enum Shuffle { $($name),* }

        impl Shuffle {
            /// The source for the lane `own`. `within` is one less than the width, and the amount of any but `Lane` is at most 64.
            #[inline(always)]
            pub fn source(self, $own: u32, $amount: u32, $within: u32) -> u32 {
                match self { $(Self::$name => $rust),* }
            }

            /// The same in C++.
            pub fn cpp(self) -> &'static str {
                match self { $(Self::$name => $cpp),* }
            }
        }
    };
}

shuffles! { |own, amount, within|
    Lane: own & !within | amount & within => "own & ~within | amount & within";
    Up: if amount <= own & within { own - amount } else { own } => "amount <= (own & within) ? own - amount : own";
    Down: if own + amount <= own | within { own + amount } else { own } => "own + amount <= (own | within) ? own + amount : own";
    Xor: if own ^ amount <= own | within { own ^ amount } else { own } => "(own ^ amount) <= (own | within) ? own ^ amount : own";
}

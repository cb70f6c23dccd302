//! Compares expressions of two operands with the host.

/// Defines a test that applies each expression to every pair of `$values`, with both operands differing between
/// threads, and compares the bits with the host's.
macro_rules! pairs {
    ($test:ident, $ty:ty, $values:expr, $as_bits:expr, [$($function:ident = |$a:ident, $b:ident| $result:expr;)*]) => {
        fn $test(queue: &TestQueue) -> Result<()> {
            $(#[device]
            fn $function($a: $ty, $b: $ty) -> $ty {
                $result
            })*

            #[kernel]
            fn apply<A: Acc<Dim = U1>>(acc: &A, out: &mut [$ty], values: &[$ty]) {
                let (g, count) = (acc.global_idx(), acc.global_count());
                let results = [$($function(values[g / values.len()], values[g % values.len()])),*];
                for at in 0..results.len() {
                    out[at * count + g] = results[at];
                }
            }

            let (values, functions): (&[$ty], &[(&str, fn($ty, $ty) -> $ty)]) = (&$values, &[$((stringify!($function), $function)),*]);
            let (count, on_device) = (values.len() * values.len(), queue.upload(values)?);
            let got = output(queue, count * functions.len(), |out| queue.launch(blocks_of(1, count), apply(out, &on_device)))?;
            for ((name, function), got) in functions.iter().zip(got.chunks(count)) {
                for (at, &got) in got.iter().enumerate() {
                    let (a, b) = (values[at / values.len()], values[at % values.len()]);
                    assert_eq!($as_bits(got), $as_bits(function(a, b)), "{name}({a:?}, {b:?}) gave {got:?}");
                }
            }
            Ok(())
        }
    };
}

use crate::{double, queues};
use guanaco::prelude::*;
use guanaco::{Error, Result};
use num_complex::Complex;
use std::assert_matches;

#[test]
fn a_cast_is_the_same_memory_and_in_order() -> Result<()> {
    for queue in queues() {
        let mut numbers =
            queue.upload(&[Complex::new(1.0f32, 2.0), Complex::new(3.0, 4.0), Complex::new(5.0, 6.0)])?;
        queue.launch([4], double(&mut numbers.view_mut(1..)?.cast_mut::<f32>()?))?;
        let other = Queue::new(queue.device())?;
        assert_eq!(other.download(&numbers.cast::<[f32; 3]>()?)?, [[1.0, 2.0, 6.0], [8.0, 10.0, 12.0]]);
        assert_eq!(other.download(&numbers.view(..1)?.cast::<u32>()?)?, [1f32.to_bits(), 2f32.to_bits()]);
        assert!(numbers.view(1..1)?.cast::<u8>()?.is_empty());
    }
    Ok(())
}

#[test]
fn a_cast_that_cuts_an_element_or_is_misaligned_is_refused() -> Result<()> {
    let (queue, words) = (Queue::new(&Serial::open(0)?)?, [0u32; 3]);
    let bytes = queue.zeros::<u8>(12)?;
    assert_matches!(bytes.cast::<u64>(), Err(Error::BadCast { bytes: 12, offset: 0, .. }));
    assert_matches!(bytes.view(2..6)?.cast::<u32>(), Err(Error::BadCast { bytes: 4, offset: 2, .. }));
    let misaligned = &bytemuck::cast_slice::<u32, u8>(&words)[1..9];
    assert_matches!(
        queue.scope(|scope| scope.view(misaligned)?.cast::<u32>().map(drop)),
        Err(Error::BadCast { .. })
    );
    Ok(())
}

/// A batch's window is cut in the array's elements, and the kernel would index it in others.
#[test]
fn a_graph_does_not_batch_a_cast_array() {
    let mut graph = Graph::new("s0");
    let pairs = graph.input("pairs", vec![[1.0f32; 2]; 500], Upload::EveryRun);
    graph.task("t0", move |t| t.launch([1000], double(&mut t.get(pairs).cast_mut::<f32>()?))).batches_of(64);
    assert!(graph.freeze().is_err_and(|error| error.to_string().contains("cannot run in batches")));
}

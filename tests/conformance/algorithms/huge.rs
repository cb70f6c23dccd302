//! More elements than 32 bits can count. It takes 9 GB, so on a CPU it runs only when asked for.

use super::*;
use guanaco::algorithms::*;

const LEN: usize = (1 << 32) + 100_003;

fn every_algorithm_reaches_the_end<D: Device>(queue: &Queue<D>) -> Result<()> {
    let (mut bytes, mut out, mut bins) = (queue.zeros::<u8>(LEN)?, queue.zeros(LEN)?, queue.zeros(256)?);
    iota(queue, &mut bytes, 0, 1)?;
    let counts = Vec::from_fn(256, |byte| LEN / 256 + usize::from(byte < LEN % 256));
    let total = counts.iter().enumerate().map(|(byte, count)| byte * count).sum();
    let wide = mapped(&bytes, function!(|byte: u8| -> usize { byte as usize }));
    assert_eq!(sum(queue, wide)?, total);
    assert_eq!(reduce(queue, wide, 0, function!(|a: usize, b: usize| -> usize { a + b }))?, total);
    histogram(queue, &mut bins, &bytes)?;
    assert_eq!(queue.download(&bins)?, counts);

    let last = (1 << 32) - 50_000..LEN;
    inclusive_sum(queue, &mut out, &bytes)?;
    let sums = last.clone().map(|i| (i.wrapping_mul(i + 1) / 2) as u8);
    assert_same(&queue.download(&out.view(last.clone())?)?, &Vec::from_iter(sums));
    assert_eq!(compact(queue, &mut out, &bytes, function!(|_byte: u8| -> bool { true }))?, LEN);
    assert_same(&queue.download(&out.view(last.clone())?)?, &Vec::from_iter(last.map(|i| i as u8)));
    drop(out);

    sort(queue, &mut bytes)?;
    let mut start = 0;
    for (byte, count) in (0..=u8::MAX).zip(counts) {
        let alike = bytes.view(start..start + count)?;
        assert_eq!((min(queue, &alike)?, max(queue, &alike)?), (byte, byte));
        start += count;
    }
    fill(queue, &mut bytes.view_mut(..LEN - 5)?, 3)?;
    assert_eq!(arg_max(queue, &bytes)?, Some(Extremum { index: LEN - 5, value: u8::MAX }));
    Ok(())
}

#[test]
fn cuda() -> Result<()> {
    match Cuda::open(0) {
        Ok(device) if device.free_memory()? > 3 * LEN => {
            every_algorithm_reaches_the_end(&Queue::new(&device)?)?
        }
        Ok(_) => eprintln!("the GPU has too little memory for this test"),
        Err(error) => guanaco_test_helpers::skip("cuda", error),
    }
    Ok(())
}

#[test]
#[ignore = "it needs 9 GB, and a release build"]
fn threaded() -> Result<()> {
    every_algorithm_reaches_the_end(&Queue::new(&Threaded::open(0)?)?)
}

use super::*;
use guanaco::Error;
use guanaco::algorithms::*;
use std::assert_matches;

#[device]
fn times(x: u32, y: u32) -> u32 {
    x * y
}

fn bad_arguments_change_nothing(queue: &TestQueue) -> Result<()> {
    let (mut three, mut two, mut counts) =
        (queue.upload(&[3u32, 2, 1])?, queue.upload(&[5u32, 4])?, queue.upload(&[9, 9])?);
    let (unequal, mismatch) = (
        Error::UnequalLengths { buffers: "the inputs", first: 3, other: 2 },
        Error::LengthMismatch { from: 3, to: 2 },
    );
    let (times, is_odd) = (function!(times), function!(|x: u32| -> bool { x % 2 == 1 }));
    assert_eq!(sum(queue, zipped(&three, &two, times)).unwrap_err(), unequal);
    assert_eq!(histogram(queue, &mut counts, zipped(&three, &two, times)).unwrap_err(), unequal);
    assert_eq!(zip(queue, &mut queue.zeros(3)?, &three, &two, times).unwrap_err(), unequal);
    assert_eq!(
        sort_by_key(queue, &mut three, &mut two).unwrap_err().to_string(),
        "the keys and the values must be equally long, and have 3 and 2 elements"
    );
    assert_eq!(zip(queue, &mut two, &three, &three, times).unwrap_err(), mismatch);
    assert_eq!(inclusive_sum(queue, &mut two, &three).unwrap_err(), mismatch);
    assert_eq!(compact(queue, &mut two, &three, is_odd).unwrap_err(), mismatch);
    assert_eq!(sum_into(queue, &mut two, &three).unwrap_err(), Error::NotACell { len: 2 });
    let into_two = compact_into(queue, &mut queue.zeros(3)?, &mut counts, &three, is_odd);
    assert_eq!(into_two.unwrap_err(), Error::NotACell { len: 2 });
    let floats = queue.upload(&[0.5f32])?;
    for range in [1.0..1.0, 0.0..f32::NAN, 0.0..f32::INFINITY] {
        assert_matches!(histogram_between(queue, &mut counts, &floats, range), Err(Error::BadBins { .. }));
    }
    let other = Queue::new(&crate::tested_device::Tested::plain(Threaded::open(0)?.part(0, 1)?.into()))?;
    let mut far = other.upload(&[1u32, 0])?;
    assert_matches!(histogram(queue, &mut counts, &far), Err(Error::WrongDevice { .. }));
    assert_matches!(sort_by_key(queue, &mut two, &mut far), Err(Error::WrongDevice { .. }));
    assert_eq!((queue.download(&three)?, queue.download(&two)?), (vec![3, 2, 1], vec![5, 4]));
    assert_eq!(queue.download(&counts)?, [9, 9]);
    Ok(())
}

/// On a GPU, later tiles are waiting for the one that faults.
fn a_fault_in_a_function_ends_a_scan(queue: &TestQueue) -> Result<()> {
    let len = *lengths(queue).last().unwrap();
    let (values, mut out) =
        (queue.upload(&Vec::from_fn(len, |i| u32::from(i / 8192 != 1)))?, queue.zeros(len)?);
    let launched = inclusive_sum(queue, &mut out, mapped(&values, function!(|x: u32| -> u32 { 6 / x })));
    assert!(fault_of(queue, launched).to_string().contains("zero"));
    assert_eq!(sum(queue, &values)? as usize, len - 8192);
    Ok(())
}

conformance!(shaped: bad_arguments_change_nothing, a_fault_in_a_function_ends_a_scan);

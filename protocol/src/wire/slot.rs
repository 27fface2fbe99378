//! Keeps wide values off the stack while a decoder recurses.
//!
//! A function that returns a struct of 300 fields holds several copies of it, and a recursive type
//! would have those once for each level. So values are read into slots, a wide slot lives on the
//! heap, and a value is only moved by functions that return before the recursion goes on.

/// A value of more bytes than this is wide.
const LARGEST_ON_STACK: usize = 512;

const fn is_wide<T>() -> bool {
    size_of::<T>() > LARGEST_ON_STACK
}

/// Lends what `make` gives to `work`, from the stack if it is narrow and from the heap if it is wide.
#[inline(always)]
pub(super) fn lend<T, R>(make: impl FnOnce() -> T, work: impl FnOnce(&mut T) -> R) -> R {
    // Each branch has a function of its own, since a debug build makes room even for a dead one.
    #[inline]
    fn from_stack<T, R>(make: impl FnOnce() -> T, work: impl FnOnce(&mut T) -> R) -> R {
        work(&mut make())
    }

    #[inline(never)]
    fn boxed<T>(make: impl FnOnce() -> T) -> Box<T> {
        Box::new(make())
    }

    if const { is_wide::<T>() } { work(&mut boxed(make)) } else { from_stack(make, work) }
}

/// Runs `work`, which moves a `T`. If that is wide, `work` is not inlined into a caller that recurses.
#[inline(always)]
pub(super) fn moving<T, R>(work: impl FnOnce() -> R) -> R {
    #[inline(never)]
    fn out_of_line<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    if const { is_wide::<T>() } { out_of_line(work) } else { work() }
}

/// Puts `value` into a slot that is empty. Forgetting the emptiness spares a call to a destructor.
#[inline(always)]
pub(super) fn fill<T>(slot: &mut Option<T>, value: T) {
    std::mem::forget(slot.replace(value));
}

/// The value of a slot that a successful read or a clone has filled.
#[inline(always)]
pub(super) fn take<T>(slot: &mut Option<T>) -> T {
    slot.take().expect("the slot has been filled")
}

/// Has `produce` fill a slot, and hands its value to `consume`.
#[inline(always)]
pub(super) fn relay<T, E>(
    produce: impl FnOnce(&mut Option<T>) -> Result<(), E>,
    consume: impl FnOnce(T),
) -> Result<(), E> {
    lend(
        || None,
        |slot| {
            produce(slot)?;
            moving::<T, _>(|| consume(take(slot)));
            Ok(())
        },
    )
}

use super::*;

const SECOND: Duration = Duration::from_secs(1);

fn link() -> Link<char> {
    Link::new(Settings {
        max_calls: 2,
        max_handlers: 1,
        max_outgoing_bytes: 3 * FRAME_OVERHEAD,
        ..Settings::default()
    })
}

#[test]
fn calls_are_bounded_end_at_their_deadlines_and_leave_nothing_behind() {
    let (mut link, now) = (link(), Instant::now());
    assert!(link.start_call(1, String::new(), after(now, 2 * SECOND), 'a').is_ok());
    assert!(link.start_call(2, String::new(), after(now, SECOND), 'b').is_ok());
    assert_eq!(link.start_call(3, String::new(), None, 'c'), Err((CallError::Overloaded, 'c')));

    assert_eq!((link.next_deadline(), link.overdue(now)), (after(now, SECOND), vec![]));
    assert_eq!(
        (link.overdue(now + SECOND), link.next_deadline()),
        (vec!['b'], after(now, 2 * SECOND))
    );
    assert_eq!((link.end_call(2), link.end_call(1), link.calls()), (None, Some('a'), 0));
}

#[test]
fn frames_count_until_they_are_written_and_one_too_many_closes() {
    let mut link = link();
    (0..3).for_each(|_| link.send(String::new()).unwrap());
    assert_eq!(link.take_outgoing().len(), 3);
    assert_eq!(link.start_call(1, String::new(), None, 'a'), Err((CallError::Overloaded, 'a')));
    link.written(1, 0);
    assert_eq!((link.send(String::new()), link.closed()), (Ok(()), None));
    assert_eq!(link.send(String::new()).unwrap_err().code, Closed::POLICY);
    assert!(matches!(link.start_call(1, String::new(), None, 'a'), Err((CallError::Closed(_), _))));
}

#[test]
fn a_drain_refuses_new_calls_and_closes_after_the_last_reply() {
    let mut link = link();
    assert_eq!([link.admit(), link.admit()], [Ok(()), Err("Too many calls in flight")]);
    link.drain(Closed::new(Closed::GOING_AWAY, ""));
    assert_eq!((link.admit(), link.closed()), (Err("Shutting down"), None));
    link.release();
    assert_eq!(link.closed().map(|it| it.code), Some(Closed::GOING_AWAY));
}

#[test]
fn a_silent_peer_is_pinged_and_then_given_up() {
    let now = Instant::now();
    let mut liveness = Liveness::new(now, SECOND);
    assert_eq!([liveness.check(now), liveness.check(now + SECOND)], [Pulse::Fine, Pulse::Ping]);
    liveness.heard();
    assert_eq!(
        [2, 3, 4].map(|seconds| liveness.check(now + seconds * SECOND)),
        [Pulse::Fine, Pulse::Ping, Pulse::Dead]
    );
}

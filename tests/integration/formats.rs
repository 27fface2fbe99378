use std::time::{Duration, SystemTime};

use moltzap_protocol::layers::task::TaskId;
use moltzap_protocol::prelude::*;

use crate::support::ID;

#[test]
fn every_spelling_of_an_id_is_one_id_written_one_way() {
    for spelling in [ID.to_uppercase(), format!("urn:uuid:{ID}"), format!("URN:UUID:{ID}")] {
        let id: TaskId = spelling.parse().unwrap();
        assert_eq!((id.to_string(), Uuid::from(id)), (ID.to_owned(), ID.parse().unwrap()));
    }
    for other in [
        format!("{{{ID}}}"),
        ID.replace('-', ""),
        format!("{ID} "),
        format!("urn:uuid:{}", ID.replace('-', "")),
    ] {
        assert!(other.parse::<TaskId>().is_err(), "{other}");
    }
}

#[test]
fn a_time_is_written_as_it_was_read_and_knows_its_moment() {
    for text in [
        "1970-01-01T00:00:01Z",
        "1970-01-01 05:30:01+0530",
        "1969-12-31t19:00:01.0009-05",
        "1970-01-01T00:00:01.0-00:00",
    ] {
        let time: DateTime = text.parse().unwrap();
        assert_eq!((time.to_json().unwrap(), time.unix_millis()), (format!("\"{text}\""), 1000));
    }
    assert!(
        DateTime::new("2026-01-01T10:00:00+05").unwrap()
            < DateTime::new("2026-01-01T06:00:00Z").unwrap()
    );
}

#[test]
fn times_go_to_and_from_the_system_clock_without_loss() {
    let epoch = SystemTime::UNIX_EPOCH;
    for (moment, text) in [
        (epoch + Duration::from_millis(1_780_063_200_337), "2026-05-29T14:00:00.337Z"),
        (epoch - Duration::from_nanos(100), "1969-12-31T23:59:59.999999900Z"),
    ] {
        let time = DateTime::try_from(moment).unwrap();
        assert_eq!((time.as_str(), SystemTime::try_from(&time).unwrap()), (text, moment));
    }
    assert!(DateTime::from_unix_millis(253_402_300_799_999).is_ok());
    assert!(
        DateTime::from_unix_millis(253_402_300_800_000).is_err()
            && DateTime::from_unix_millis(i64::MIN).is_err()
    );
}

#[test]
fn a_lone_surrogate_is_one_replacement_character() {
    assert_eq!(
        Text::<4, 4>::from_json(r#""\ud83d\ud83d\ude00\ude00a""#).unwrap(),
        "\u{fffd}😀\u{fffd}a"
    );
}

#[test]
fn an_id_with_any_one_character_changed_is_read_as_the_uuid_crate_reads_it() {
    for at in 0..ID.len() {
        for character in (0..0x80).map(char::from) {
            let text = format!("{}{character}{}", &ID[..at], &ID[at + 1..]);
            assert_eq!(
                Uuid::from_json(&text.to_json().unwrap()).ok(),
                Uuid::try_parse(&text).ok(),
                "{text}"
            );
        }
    }
    assert!(format!("é{}", &ID[2..]).parse::<TaskId>().is_err());
}

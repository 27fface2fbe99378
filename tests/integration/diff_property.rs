//! Random schemas, changed at random. An independent validator checks that no change that is called
//! safe loses a value, and that every witness is real.

use fastrand::Rng;
use moltzap_protocol::schema::Verdict;
use serde_json::json;

use crate::random_schemas::{mutate, schema, value};
use crate::support::{bundle_around, checked_diff, validator_at};

#[test]
fn no_change_that_is_called_safe_loses_a_value_and_every_witness_is_real() {
    let rounds = std::env::var("MOLTZAP_ROUNDS").map_or(2000, |rounds| rounds.parse().unwrap());
    let (mut values_kept, mut breaks, mut unknown) = (0, 0, 0);
    for seed in 0..rounds {
        let random = &mut Rng::with_seed(seed);
        let old = schema(random, 2);
        let mut new = old.clone();
        (0..random.u8(1..4)).for_each(|_| mutate(random, &mut new));
        let schemas = [old, new];
        let bundles = schemas.each_ref().map(|root| {
            bundle_around(&json!({ "$ref": "#/definitions/Root" }), &json!({ "Root": root }))
        });
        let diff = checked_diff(&bundles[0], &bundles[1]);
        let validators = bundles.each_ref().map(|bundle| validator_at(bundle, "/methods/m/params"));

        for (writer, is_safe) in
            [diff.old_clients_work(), diff.new_clients_work()].into_iter().enumerate()
        {
            let values = (0..if is_safe { 60 } else { 0 })
                .map(|_| value(random, &schemas[writer], &schemas[writer], 0));
            for value in values.filter(|it| validators[writer].is_valid(it)) {
                assert!(
                    validators[1 - writer].is_valid(&value),
                    "seed {seed} loses {value}\n{}\n{}\n{diff}",
                    schemas[writer],
                    schemas[1 - writer]
                );
                values_kept += 1;
            }
        }
        let verdict = diff.findings().iter().map(|it| it.old_clients.verdict).max();
        breaks += u64::from(verdict == Some(Verdict::Breaks));
        unknown += u64::from(verdict == Some(Verdict::Unknown));
    }
    println!("{rounds} changes: {breaks} break, {unknown} unknown; {values_kept} values kept");
    assert!(
        values_kept > 20 * rounds && breaks > rounds / 8 && unknown < breaks / 2,
        "{values_kept} {breaks} {unknown}"
    );
}

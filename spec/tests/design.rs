//! Design files and settings.

use std::path::Path;

use arbiloom_spec::{BUILT_IN, Design, Result, Setting};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn parse(text: &str, settings: &[&str]) -> Result<Design> {
    let settings: Result<Vec<Setting>> = settings.iter().map(|setting| setting.parse()).collect();
    Design::parse(text, Path::new("my.toml"), &settings?)
}

#[test]
fn every_built_in_design_is_written_out_as_it_was_read() {
    for (name, _) in BUILT_IN {
        let design = Design::example(name, "seed=18446744073709551615");
        let again = parse(&design.to_toml(), &[]).unwrap();
        assert_eq!(format!("{:?}", again.core), format!("{:?}", design.core), "{name}");
        assert_eq!(again.seed, u64::MAX);
    }
}

#[test]
fn letter_case_and_a_needless_decimal_change_nothing() {
    let design = parse("Core = 'Hopfield'\nPORTS = 4.0\n", &["Network=PROJECTION"]).unwrap();
    let clean = parse("ports = 4\nnetwork = 'projection'", &[]).unwrap();
    assert_eq!(format!("{:?}", design.core), format!("{:?}", clean.core));
}

#[test]
fn a_mistake_is_named_with_its_place_and_a_way_out() {
    for (text, settings, message, advice) in [
        ("\nports = 100", &[][..], "my.toml, line 2: ports must be a whole number from 2 to 64, not 100", ""),
        ("prots = 4", &[], "my.toml, line 1: this design has no key `prots`", "did you mean `ports`?"),
        ("", &["bits=4"], "bits=4: this design has no key `bits`", "did you mean `priority_bits`?"),
        ("", &["network=anealed"], "network=anealed: network must be one of", "did you mean `annealed`?"),
        ("core = 'islip'\nnetwork = 'annealed'", &[], "line 2: this design has no key `network`", ""),
        ("[extra]\nports = 4", &[], "line 2: this design has no key `extra.ports`", ""),
        ("ports = 4\nPorts = 5", &[], "the key `Ports` is given twice", ""),
        ("ports = \n", &[], "my.toml, line 1", ""),
        ("format = 2", &[], "from a later version", ""),
        ("name = 'module'", &[], "line 1: name: \"module\" is a keyword", ""),
        ("name = 'x; endmodule'", &[], "is not a usable Verilog identifier", "start with a letter"),
        ("", &["name=../up"], "is not a usable Verilog identifier", ""),
        ("", &["ports"], "a setting is KEY=VALUE", ""),
    ] {
        let error = parse(text, settings).expect_err(message);
        assert!(error.to_string().contains(message), "{error}");
        assert!(error.advice().unwrap_or_default().contains(advice), "{:?}", error.advice());
    }
    assert_eq!(Design::load("hopfeild", &[]).unwrap_err().advice(), Some("did you mean `hopfield`?"));
}

#[test]
fn another_core_sets_aside_the_keys_of_the_first() {
    assert!(Design::example("hopfield-paper", "core=wavefront").value("network").is_none());
    assert!(parse("network = 'projection'\ntypo = 1", &["core=wavefront"]).is_err());
}

fn any_setting() -> impl Strategy<Value = String> {
    let designs = BUILT_IN.iter().map(|(name, _)| Design::example(name, ""));
    let keys: Vec<String> = designs
        .flat_map(|design| design.values().into_iter().map(|(key, _)| key).collect::<Vec<_>>())
        .collect();
    let value = r#"-?[0-9]{1,3}|[0-4]|0\.[0-9]{1,9}|1e-?[0-9]{1,3}|65535|9223372036854775807|nan|inf|true|\[\]|\[[0-2], ?[0-2]\]|\{\}|1/0|[a-zé]{0,4}"#;
    (prop::sample::select(keys), r"(\.[0-2a])?", value)
        .prop_map(|(key, more, value)| format!("{key}{more}={value}"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_settings_give_an_error_or_a_design_that_can_be_written_out(
        (_, text) in prop::sample::select(BUILT_IN),
        settings in prop::collection::vec(any_setting(), 1..3),
    ) {
        if let Ok(design) = parse(text, &settings.iter().map(String::as_str).collect::<Vec<_>>()) {
            prop_assert_eq!(parse(&design.to_toml(), &[])?.ports(), design.ports());
        }
    }

    #[test]
    fn damaged_text_gives_a_design_or_an_error_that_names_the_file(
        (_, text) in prop::sample::select(BUILT_IN),
        place in any::<prop::sample::Index>(),
        noise in "[\\[\\]=\"'.é\r\n#{}0-9]{1,3}",
    ) {
        let (before, after) = text.split_at(text.floor_char_boundary(place.index(text.len())));
        if let Err(error) = parse(&format!("{before}{noise}{after}"), &[]) {
            prop_assert!(error.to_string().contains("my.toml"), "{}", error);
        }
    }
}

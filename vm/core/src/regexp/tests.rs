//! Behaviour of the regular expression compiler and matcher together.

use super::{MatchError, Scratch, UNSET, find};
use pellucid_lang::regexp::{Error, Flags, Program, compile, validate};

fn utf16(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

fn program(pattern: &str, flags: &str) -> Program {
    compile(&utf16(pattern), Flags::parse(flags).unwrap()).unwrap_or_else(|error| panic!("/{pattern}/: {error}"))
}

fn search(program: &Program, input: &[u16], start: usize) -> Option<Vec<u32>> {
    find(program, input, start, &mut Scratch::default(), &mut 0, &mut || false, |matcher, at| matcher.attempt(at))
        .unwrap()
        .map(<[u32]>::to_vec)
}

/// Whether there is a match, from a search that is told to stop at poll number `patience`.
fn impatient_search(pattern: &str, flags: &str, input: &str, mut patience: u32) -> Result<bool, MatchError> {
    let mut poll = || {
        patience -= 1;
        patience == 0
    };
    find(&program(pattern, flags), input.as_bytes(), 0, &mut Scratch::default(), &mut 0, &mut poll, |matcher, at| {
        matcher.attempt(at)
    })
    .map(|found| found.is_some())
}

/// Pattern, flags, input, and the captures joined by commas, with `~` for one that is unset.
const MATCHES: &[(&str, &str, &str, Option<&str>)] = &[
    ("a|ab", "", "abc", Some("a")),
    ("((a)|(ab))((c)|(bc))", "", "abc", Some("abc,a,a,~,bc,~,bc")),
    ("a[a-z]{2,4}?", "", "abcdefghi", Some("abc")),
    ("(z)((a+)?(b+)?(c))*", "", "zaacbbbcac", Some("zaacbbbcac,z,ac,a,~,c")),
    ("(a*)*", "", "b", Some(",~")),
    ("(a*)+", "", "b", Some(",")),
    ("(?:ab){2,3}?c", "", "ababababc", Some("abababc")),
    (r"(?=(a+))a*b\1", "", "baaabac", Some("aba,a")),
    (r"(?!(a)b)\1a", "", "abac", Some("a,~")),
    (r"(?<=(\d+)(\d+))$", "", "1053", Some(",1,053")),
    (r"(?<=\1(a))b", "", "abaab", Some("b,a")),
    (r".*x", "", "aaa\nbbx", Some("bbx")),
    (r"(a*)b\1$", "", "aaba", Some("aba,a")),
    (r"^b$", "m", "a\nb\n", Some("b")),
    ("b", "y", "ab", None),
    (r"(?:(?<n>a)|(?<n>b))\k<n>", "", "abb", Some("bb,~,b")),
    (r"(?:(?:(?<n>a)|(?<n>b))\k<n>){2}", "", "aabb", Some("aabb,~,b")),
    ("(?i:a)a", "", "AAa", Some("Aa")),
    ("a(?-i:b)(?s:.)", "i", "AB\nAb\n", Some("Ab\n")),
    (r"(a)(?i:\1)", "", "aA", Some("aA,a")),
    (r"\8\101\c\k{]", "", r"8A\ck{]", Some(r"8A\ck{]")),
    (r"[\d-x]+", "", "a1-x", Some("1-x")),
    ("k", "i", "\u{212A}", None),
    ("k", "iu", "\u{212A}", Some("\u{212A}")),
    ("\u{178}", "i", "\u{FF}", Some("\u{FF}")),
    (r"\W", "iu", "s\u{17F}", None),
    (r"\P{Ll}", "iu", "a", Some("a")),
    (r"\P{Ll}", "iv", "aA", None),
    (r"[\w--k]", "iv", "Kk\u{212A}", None),
    ("^.$", "", "😀", None),
    ("^(.{2,})(.)$", "u", "😀😀😀", Some("😀😀😀,😀😀,😀")),
    (r"\ude00", "u", "😀", None),
    (r"\p{scx=Greek}+", "u", "aβγ", Some("βγ")),
    (r"[\p{L}&&\p{ASCII}]+", "v", "éab", Some("ab")),
    (r"[\q{a|AB|abc}--\q{ABC}]", "iv", "abc", Some("ab")),
    (r"\p{RGI_Emoji}", "v", "a👍🏽", Some("👍🏽")),
    (r"\p{RGI_Emoji_Flag_Sequence}", "v", "👍🇫🇷", Some("🇫🇷")),
];

#[test]
fn patterns_capture_the_expected_text_in_both_encodings() {
    for &(pattern, flags, text, expected) in MATCHES {
        let (program, input) = (program(pattern, flags), utf16(text));
        let offsets = search(&program, &input, 0);
        let capture = |pair: &[u32]| match pair[0] {
            UNSET => "~".to_owned(),
            start => String::from_utf16_lossy(&input[start as usize..pair[1] as usize]),
        };
        let captures = offsets.as_ref().map(|offsets| offsets.chunks(2).map(capture).collect::<Vec<_>>().join(","));
        assert_eq!(captures.as_deref(), expected, "/{pattern}/{flags}");
        if let Ok(latin1) = text.chars().map(u8::try_from).collect::<Result<Vec<_>, _>>() {
            assert_eq!(
                find(&program, &latin1, 0, &mut Scratch::default(), &mut 0, &mut || false, |matcher, at| matcher
                    .attempt(at)),
                Ok(offsets.as_deref())
            );
        }
    }
}

#[test]
fn early_errors_are_reported() {
    for (pattern, flags, error) in [
        ("a", "gg", Error::InvalidFlags),
        ("a", "uv", Error::InvalidFlags),
        ("(", "", Error::UnterminatedGroup),
        (")", "", Error::UnmatchedParenthesis),
        ("[", "", Error::UnterminatedClass),
        ("a**", "", Error::NothingToRepeat),
        ("(?=a)*", "u", Error::NothingToRepeat),
        ("a{2,1}", "", Error::QuantifierOutOfOrder),
        ("[b-a]", "", Error::RangeOutOfOrder),
        ("{", "u", Error::LoneBracket),
        (r"\1", "u", Error::InvalidEscape),
        ("(?i-i:a)", "", Error::InvalidGroup),
        ("(?-:a)", "", Error::InvalidGroup),
        ("(?<1>a)", "", Error::InvalidGroupName),
        ("(?:(?<n>a)|b)(?<n>c)", "", Error::DuplicateGroupName),
        ("(?<n>a|(?<n>b))", "", Error::DuplicateGroupName),
        (r"(?<n>a)\k<m>", "", Error::InvalidReference),
        (r"\p{letter}", "u", Error::InvalidProperty),
        (r"\p{sc=Zsye}", "u", Error::InvalidProperty),
        (r"\p{RGI_Emoji}", "u", Error::InvalidProperty),
        (r"[^\q{ab}]", "v", Error::NegatedStrings),
        ("[a&&b--c]", "v", Error::InvalidClass),
    ] {
        assert_eq!(
            Flags::parse(flags).and_then(|flags| validate(&utf16(pattern), flags)),
            Err(error),
            "/{pattern}/{flags}"
        );
    }
}

#[test]
fn names_are_listed_in_group_order() {
    let program = program(r"\k<b>(?<a>.)(?<b>.)|(?<a>.)", "");
    let names: Vec<_> = program.group_names().map(|name| (name.name.as_str(), name.groups.len())).collect();
    assert_eq!(names, [("a", 2), ("b", 1)]);
    assert_eq!(program.capture_count(), 4);
}

#[test]
fn a_start_inside_a_surrogate_pair_means_the_whole_pair() {
    assert_eq!(search(&program(".", "uy"), &utf16("😀"), 1), Some(vec![0, 2]));
}

#[test]
fn required_text_is_found_across_the_pieces_of_a_scan() {
    let program = program("(?:x|yz)?needle", "");
    for offset in 4085..4100 {
        let input = "n".repeat(offset as usize) + "yzneedle";
        assert_eq!(search(&program, &utf16(&input), 0), Some(vec![offset, offset + 8]));
        let mut scratch = Scratch::default();
        assert_eq!(
            find(&program, input.as_bytes(), 0, &mut scratch, &mut 0, &mut || false, |matcher, at| matcher.attempt(at)),
            Ok(Some(&[offset, offset + 8][..]))
        );
    }
}

#[test]
fn every_kind_of_long_search_can_be_interrupted() {
    let input = "a".repeat(8_000_000);
    for pattern in ["(a+)+b", "b", "bc", "[b-z]", "a*", "^.*?b", "^(?:aa)*", "(?:){100000}", r"^(a{1000})\1{1500}"] {
        assert_eq!(impatient_search(pattern, "", &input, 10), Err(MatchError::Interrupted), "/{pattern}/");
    }
}

#[test]
fn anchored_and_sticky_patterns_do_not_scan() {
    let input = "a".repeat(200_000);
    for (pattern, flags) in [("^b", ""), ("^ab|(^ac)", ""), ("b", "y"), ("ab", "y")] {
        assert_eq!(impatient_search(pattern, flags, &input, 2), Ok(false), "/{pattern}/{flags}");
    }
}

#[test]
fn a_leading_loop_fails_in_linear_time() {
    assert_eq!(impatient_search(".*b", "", &"a".repeat(100_000), 200), Ok(false));
}

#[test]
fn the_backtrack_stack_is_bounded() {
    assert_eq!(impatient_search("(){1000000000}", "", "", u32::MAX), Err(MatchError::BacktrackLimit));
}

#[test]
fn programs_stay_small() {
    assert!(program("((ab{1000}){1000}){1000,4000000000}", "").heap_size() < 1000);
    assert!(program(&"(a|bc)d*".repeat(20_000), "").heap_size() < 20_000 * 250);
}

#[test]
fn nesting_is_refused_before_a_small_stack_overflows() {
    let check = || {
        for (open, close, flags) in [("(a|b", ")*c", ""), ("(?<=a|b", ")c", "i"), ("[a", "]", "v"), ("[a--", "]", "v")]
        {
            let nested = |depth| utf16(&format!("{}x{}", open.repeat(depth), close.repeat(depth)));
            let flags = Flags::parse(flags).unwrap();
            assert!(compile(&nested(128), flags).is_ok());
            assert_eq!(compile(&nested(100_000), flags).err(), Some(Error::TooDeep));
        }
    };
    std::thread::Builder::new().stack_size(256 * 1024).spawn(check).unwrap().join().unwrap();
}

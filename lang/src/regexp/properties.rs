//! The Unicode properties that `\p{...}` can name. Naming one is cheap; loading its members is not.

use super::char_set::CharSet;
use icu_properties::props::{BasicEmoji, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData, CodePointSetDataBorrowed, EmojiSetData, PropertyParser};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::{LazyLock, Mutex, PoisonError};

pub enum Property {
    Any,
    Ascii,
    Assigned,
    Binary(CodePointSetDataBorrowed<'static>),
    Category(GeneralCategoryGroup),
    Script(Script),
    ScriptExtensions(Script),
    /// A property of strings. `None` stands for emoji of every kind.
    Emoji(Option<EmojiKind>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum EmojiKind {
    Basic,
    Keycap,
    Flag,
    Modifier,
    Tag,
    Joined,
}

impl EmojiKind {
    fn of(emoji: &str) -> Self {
        if emoji.contains('\u{200D}') {
            return Self::Joined;
        }
        match emoji.chars().skip(1).last() {
            Some('\u{20E3}') => Self::Keycap,
            Some('\u{1F1E6}'..='\u{1F1FF}') => Self::Flag,
            Some('\u{1F3FB}'..='\u{1F3FF}') => Self::Modifier,
            Some('\u{E007F}') => Self::Tag,
            _ => Self::Basic,
        }
    }
}

impl Property {
    /// Looks up the exact text between the braces.
    pub fn named(text: &str) -> Option<Self> {
        let category = |name| PropertyParser::<GeneralCategoryGroup>::new().get_strict(name).map(Self::Category);
        // ICU also knows ISO 15924 codes that Unicode gives to no character.
        let script = |name| {
            static IN_USE: LazyLock<BTreeSet<Script>> =
                LazyLock::new(|| CodePointMapData::<Script>::new().iter_ranges().map(|run| run.value).collect());
            PropertyParser::<Script>::new().get_strict(name).filter(|script| IN_USE.contains(script))
        };
        match text.split_once('=') {
            Some(("General_Category" | "gc", value)) => category(value),
            Some(("Script" | "sc", value)) => script(value).map(Self::Script),
            Some(("Script_Extensions" | "scx", value)) => script(value).map(Self::ScriptExtensions),
            Some(_) => None,
            None => Some(match text {
                "Any" => Self::Any,
                "ASCII" => Self::Ascii,
                "Assigned" => Self::Assigned,
                "RGI_Emoji" => Self::Emoji(None),
                "Basic_Emoji" => Self::Emoji(Some(EmojiKind::Basic)),
                "Emoji_Keycap_Sequence" => Self::Emoji(Some(EmojiKind::Keycap)),
                "RGI_Emoji_Flag_Sequence" => Self::Emoji(Some(EmojiKind::Flag)),
                "RGI_Emoji_Modifier_Sequence" => Self::Emoji(Some(EmojiKind::Modifier)),
                "RGI_Emoji_Tag_Sequence" => Self::Emoji(Some(EmojiKind::Tag)),
                "RGI_Emoji_ZWJ_Sequence" => Self::Emoji(Some(EmojiKind::Joined)),
                "space" => return Self::named("White_Space"),
                _ => return CodePointSetData::new_for_ecma262(text.as_bytes()).map(Self::Binary).or(category(text)),
            }),
        }
    }

    /// The members that are one code point long.
    pub fn characters(&self) -> CharSet {
        match *self {
            Self::Any => CharSet::all(),
            Self::Ascii => CharSet::new(vec![(0, 0x7F)]),
            Self::Assigned => category_members(GeneralCategoryGroup::Unassigned).complement(),
            Self::Binary(set) => set.iter_ranges().collect(),
            Self::Category(group) => category_members(group),
            Self::Script(script) => script_members(script, false),
            Self::ScriptExtensions(script) => script_members(script, true),
            Self::Emoji(None | Some(EmojiKind::Basic)) => {
                let basic = EmojiSetData::new::<BasicEmoji>().static_to_owned();
                basic.to_code_point_inversion_list_string_list().code_points().iter_ranges().collect()
            }
            Self::Emoji(_) => CharSet::default(),
        }
    }

    /// The longer members. ICU4X has no emoji sequences, so these come from the `emojis` crate.
    pub fn strings(&self) -> Vec<Vec<u32>> {
        let Self::Emoji(kind) = *self else { return Vec::new() };
        include_str!(concat!(env!("OUT_DIR"), "/emojis.txt"))
            .lines()
            .filter(|emoji| kind.is_none_or(|kind| kind == EmojiKind::of(emoji)))
            .map(|emoji| emoji.chars().map(u32::from).collect::<Vec<_>>())
            .filter(|string| string.len() > 1)
            .collect()
    }
}

/// The members of a general category. They are cached, because walking ICU's trie costs far more than compiling a
/// pattern.
fn category_members(group: GeneralCategoryGroup) -> CharSet {
    static RUNS: LazyLock<Vec<(RangeInclusive<u32>, GeneralCategory)>> = LazyLock::new(|| {
        CodePointMapData::<GeneralCategory>::new().iter_ranges().map(|run| (run.range, run.value)).collect()
    });
    RUNS.iter().filter(|(_, category)| group.contains(*category)).map(|(range, _)| range.clone()).collect()
}

/// The members of a script, cached for each script because walking ICU's trie is slow.
fn script_members(script: Script, extended: bool) -> CharSet {
    static LOADED: Mutex<BTreeMap<(Script, bool), CharSet>> = Mutex::new(BTreeMap::new());
    let load = || match extended {
        true => ScriptWithExtensions::new().get_script_extensions_ranges(script).collect(),
        false => CodePointMapData::<Script>::new().iter_ranges_for_value(script).collect(),
    };
    LOADED.lock().unwrap_or_else(PoisonError::into_inner).entry((script, extended)).or_insert_with(load).clone()
}

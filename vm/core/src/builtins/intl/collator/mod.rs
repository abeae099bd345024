//! [Intl.Collator](https://tc39.es/ecma402/#collator-objects) and `localeCompare`.
mod alphabet;
mod ascii;
mod compare;

use super::data::{Data, has_word};
use super::negotiation::Match;
use super::object::{self, Class, Record, intl_class, receiver};
use super::options::{CaseFirst, Keyword, keywords};
use crate::agent::{Agent, Completion, price};
use crate::builtins::option_reader::Options;
use crate::builtins::string::this_string;
use crate::cells::{JsString, Object};
use crate::gc::Value;
use crate::object::{Args, Builtin, Conversions, Native, PropertySpec};
use crate::string::Ropes;
use crate::upcalls::Vm;
use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::{CollationCaseFirst, CollationNumericOrdering, CollationType};
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use icu_locale::extensions::unicode;
use icu_locale::subtags::language;
use std::rc::Rc;

intl_class! {
    "Collator",
    length: 0,
    call: |_, args, vm| construct(&object::intrinsic(&CONSTRUCTOR, vm), args, vm),
    methods: &[PropertySpec::getter("get compare", |this, _, vm| object::bound_function::<Collator>(this, &COMPARE, vm))],
}

static COMPARE: Native = Native::new("", 2, |_, args, vm| {
    object::bound_state::<Collator>(vm)?.compare(&args[0].to_js_string(vm)?, &args[1].to_js_string(vm)?, vm)
});

keywords! {
    enum Usage { Sort = "sort", Search = "search" }
    enum Sensitivity { Variant = "variant", Base = "base", Accent = "accent", Case = "case" }
}

/// What the arguments ask for. `None` leaves the choice to the locale.
#[derive(PartialEq)]
pub struct Request {
    locale: Rc<Match>,
    usage: Usage,
    collation: Option<String>,
    is_numeric: Option<bool>,
    case_first: Option<CaseFirst>,
    sensitivity: Sensitivity,
    ignores_punctuation: Option<bool>,
}

pub struct Collator {
    locale: String,
    usage: Usage,
    collation: Option<String>,
    sensitivity: Sensitivity,
    engine: CollatorBorrowed<'static>,
    alphabet: Option<&'static str>,
    /// Whether it orders ASCII as the root collation does.
    has_root_ascii: bool,
}

impl Class for Collator {}

/// The names of a locale's collations other than its usual one, with spaces between them.
pub fn collations(data: &Data) -> &'static str {
    data.text("collations")
}

impl Collator {
    fn from_arguments(locales: &Value, options: &Value, vm: &mut Vm) -> Completion<Rc<Collator>> {
        let (locale, options) = (Match::choose(locales, vm)?, Options::coerced(options, vm)?);
        let usage = options.keyword("usage", vm)?;
        options.locale_matcher(vm)?;
        let request = Request {
            locale,
            usage,
            collation: options.unicode_type("collation", vm)?,
            is_numeric: options.boolean("numeric", vm)?,
            case_first: options.parsed("caseFirst", vm)?,
            sensitivity: options.keyword("sensitivity", vm)?,
            ignores_punctuation: options.boolean("ignorePunctuation", vm)?,
        };
        vm.builtins.intl.get().collators.get_or_make(request, |request| Collator::new(request, vm))
    }

    fn new(request: &Request, agent: &Agent) -> Completion<Collator> {
        let (mut resolver, mut id) = (request.locale.resolver(), request.locale.id.clone());
        let offered = if request.usage == Usage::Sort { collations(&request.locale.data) } else { "" };
        let collation = resolver
            .resolve("co", request.collation.as_deref(), |name| has_word(offered, name).then(|| name.to_owned()));
        let case_first = resolver.resolve("kf", request.case_first.map(Keyword::word), |word| word.parse().ok());
        let numeric = request.is_numeric.map(|is_numeric| is_numeric.to_string());
        let is_numeric = resolver.resolve("kn", numeric.as_deref(), |word| word.parse::<bool>().ok());

        // ICU4X has no collations for searching. The German one differs from sorting as the phone book's does.
        let is_german_search = request.usage == Usage::Search && id.language == language!("de");
        let tailoring = if is_german_search { Some("phonebk") } else { collation.as_deref() };
        match id.language.as_str() {
            "yi" => id.language = language!("he"),
            // As in node, Cantonese sorts in the root order.
            "yue" => id = icu_locale::LanguageIdentifier::UNKNOWN,
            _ => {}
        }
        let mut preferences = CollatorPreferences::from(&id);
        preferences.collation_type =
            tailoring.and_then(|name| CollationType::try_from(&unicode::Value::try_from_str(name).ok()?).ok());
        preferences.numeric_ordering = is_numeric
            .map(|is_on| if is_on { CollationNumericOrdering::True } else { CollationNumericOrdering::False });
        preferences.case_first = case_first.map(|case_first| match case_first {
            CaseFirst::False => CollationCaseFirst::False,
            CaseFirst::Upper => CollationCaseFirst::Upper,
            CaseFirst::Lower => CollationCaseFirst::Lower,
        });
        let engine = CollatorBorrowed::try_new(preferences, engine_options(request))
            .map_err(|error| agent.range_error(format!("The locale has no collation: {error}")))?;
        let alphabet = request.locale.data.get("alphabet").filter(|_| collation.is_none());
        let resolved = engine.resolved_options();
        let has_root_ascii = ascii::LANGUAGES.contains(&id.language.as_str())
            && id.variants.is_empty()
            && tailoring.is_none()
            && alphabet.is_none()
            && resolved.numeric == CollationNumericOrdering::False
            && resolved.case_first == CollationCaseFirst::False
            && resolved.alternate_handling == AlternateHandling::NonIgnorable;
        Ok(Collator {
            has_root_ascii,
            locale: resolver.finish(),
            usage: request.usage,
            collation,
            sensitivity: request.sensitivity,
            engine,
            alphabet,
        })
    }

    fn compare(&self, a: &JsString, b: &JsString, agent: &Agent) -> Completion {
        let (a, b) = (a.raw(agent).units(agent), b.raw(agent).units(agent));
        let heeds_case = matches!(self.sensitivity, Sensitivity::Variant | Sensitivity::Case);
        if self.has_root_ascii
            && let Some(order) = ascii::compare(a, b, heeds_case)
        {
            agent.charge(price::SCANNED_UNIT, (a.len() + b.len()).saturating_sub(price::SHORT_COLLATION));
            return Ok((order as i32).into());
        }
        let order = match self.alphabet {
            None => compare::compare(&self.engine, a, b, agent)?,
            Some(letters) => {
                let (a, b) = (alphabet::respell(a, letters, agent)?, alphabet::respell(b, letters, agent)?);
                compare::compare(&self.engine, a.units(), b.units(), agent)?
            }
        };
        Ok((order as i32).into())
    }
}

fn engine_options(request: &Request) -> CollatorOptions {
    let mut options = CollatorOptions::default();
    options.strength = Some(match request.sensitivity {
        Sensitivity::Base | Sensitivity::Case => Strength::Primary,
        Sensitivity::Accent => Strength::Secondary,
        Sensitivity::Variant => Strength::Tertiary,
    });
    options.case_level = Some(if request.sensitivity == Sensitivity::Case { CaseLevel::On } else { CaseLevel::Off });
    options.alternate_handling = (request.ignores_punctuation)
        .map(|ignores| if ignores { AlternateHandling::Shifted } else { AlternateHandling::NonIgnorable });
    options
}

fn construct(new_target: &Object, args: &Args, vm: &mut Vm) -> Completion {
    object::instantiate(new_target, &PROTOTYPE, |vm| Collator::from_arguments(&args[0], &args[1], vm), vm)
}

fn resolved_options(this: &Value, _: &Args, vm: &mut Vm) -> Completion {
    let collator = receiver::<Collator>(this, vm)?;
    let resolved = collator.engine.resolved_options();
    Record::new(vm)
        .text("locale", &*collator.locale)
        .text("usage", collator.usage.word())
        .text("sensitivity", collator.sensitivity.word())
        .value("ignorePunctuation", resolved.alternate_handling == AlternateHandling::Shifted)
        .text("collation", collator.collation.as_deref().unwrap_or("default"))
        .value("numeric", resolved.numeric == CollationNumericOrdering::True)
        .text("caseFirst", resolved.case_first.as_str())
        .finish()
}

pub fn locale_compare(this: &Value, args: &Args, vm: &mut Vm) -> Completion {
    let (a, b) = (this_string(this, vm)?, args[0].to_js_string(vm)?);
    let (caches, is_default) = (vm.builtins.intl.get(), args[1].is_undefined() && args[2].is_undefined());
    if let Some(collator) = caches.default_collator.get().filter(|_| is_default) {
        return collator.compare(&a, &b, vm);
    }
    let collator = Collator::from_arguments(&args[1], &args[2], vm)?;
    if is_default {
        caches.default_collator.get_or_init(|| Rc::clone(&collator));
    }
    collator.compare(&a, &b, vm)
}

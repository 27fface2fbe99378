//! From a list of arms to one type: a `Nullable`, a `tagged!`, a `union!`, or the only arm's own.

use std::collections::BTreeSet;

use moltzap_protocol::schema::graph::{Kind, NodeId, ObjectRules, Rules};
use moltzap_protocol::wire::JsonValue;

use super::arms::{Arm, Arms, Form};
use super::lowering::{Lowering, Place};
use super::views::{Inner, ObjectView, own_residue};
use crate::import::model::{Body, Contents, Notes, Type, Variant};
use crate::import::names::{Scope, pascal_case};

/// A title of more words is a sentence, and no name.
const MOST_WORDS_IN_A_NAME: usize = 5;

/// What becomes one variant, unless it is the only one.
enum Piece<'g> {
    Arm(Arm<'g>),
    /// Listed values or booleans, which need no place to be lowered.
    Lowered {
        label: &'static str,
        body: Body,
    },
    Tagged(TaggedArms<'g>),
}

struct TaggedArms<'g> {
    key: &'g str,
    /// Each with its tag. A last one may have none, and takes every other.
    arms: Vec<(Option<&'g str>, Arm<'g>)>,
}

impl<'a> Lowering<'a> {
    pub fn body(&mut self, node: NodeId, place: Place<'_>) -> Body {
        self.body_of_arms(Arms::of(self.graph, node), place)
    }

    pub fn body_of_arms(&mut self, arms: Arms<'a>, place: Place<'_>) -> Body {
        self.leave_out(place.name, arms.residue);
        let mut arms = arms.list;
        let is_null = |arm: &mut Arm<'_>| matches!(arm.form, Form::Value(value) if value.is_null());
        let has_null = arms.extract_if(.., is_null).count() > 0;
        let takes_null = |arm: &Arm<'_>| match arm.form {
            Form::Definition(node) => self.graph.takes(node, &JsonValue::NULL) == Some(true),
            Form::AllBut(_) | Form::Anything => true,
            Form::Value(_) | Form::Object(_) | Form::Case(_) => false,
        };
        if arms.is_empty() {
            return Body::Alias(match has_null {
                true => Type::Tuple(Vec::new()),
                false => self.loosened(place.name, "a schema that takes no value is any JSON"),
            });
        }
        if !has_null || arms.iter().any(takes_null) {
            return self.body_without_null(arms, place.name);
        }
        match self.body_without_null(arms, place.name) {
            Body::Union { tag: None, mut variants } if place.is_taken => {
                let is_used = variants.iter().any(|it| it.name == "Null");
                variants.push(Variant::wrapping(
                    if is_used { "Nothing" } else { "Null" },
                    Type::Tuple(Vec::new()),
                ));
                Body::Union { tag: None, variants }
            }
            body => {
                let suffix = if place.is_taken { "Value" } else { "" };
                Body::Alias(Type::generic(
                    "Nullable",
                    [self.declare(&format!("{}{suffix}", place.name), body)],
                ))
            }
        }
    }

    fn body_without_null(&mut self, mut arms: Vec<Arm<'a>>, name: &str) -> Body {
        let listed = self.take_listed(&mut arms, name);
        let mut pieces =
            Vec::from_iter(listed.into_iter().map(|(label, body)| Piece::Lowered { label, body }));
        pieces.extend(self.take_tagged(&mut arms).map(Piece::Tagged));
        pieces.extend(self.narrowest_first(arms).into_iter().map(Piece::Arm));
        let pieces = match <[_; 1]>::try_from(pieces) {
            Ok([only]) => return self.piece(only, name),
            Err(several) => several,
        };
        let labels = Vec::from_iter(pieces.iter().map(|piece| self.label(piece, &pieces)));
        let (mut variants, mut names) = (Vec::<Variant>::new(), Scope::default());
        for (piece, label) in pieces.into_iter().zip(labels) {
            let notes = match &piece {
                Piece::Arm(Arm { about: Some(about), .. }) => Notes::of(about),
                _ => Notes::default(),
            };
            let inner_name = format!("{name}{label}");
            let contents = match self.piece(piece, &inner_name) {
                Body::Entity(fields) => Contents::Fields(fields),
                body => Contents::Wrapped(self.declare(&inner_name, body)),
            };
            if variants.iter().all(|it| it.contents != contents) {
                let label =
                    self.list_label(&contents).filter(|_| label == "Array").unwrap_or(label);
                variants.push(Variant {
                    name: names.claim(&label, ""),
                    notes,
                    tag: None,
                    contents,
                });
            }
        }
        Body::Union { tag: None, variants }
    }

    fn piece(&mut self, piece: Piece<'a>, name: &str) -> Body {
        let arm = match piece {
            Piece::Arm(arm) => arm,
            Piece::Lowered { body, .. } => return body,
            Piece::Tagged(tagged) => return self.tagged(tagged, name),
        };
        match arm.form {
            Form::Definition(node) => Body::Alias(self.definition(node)),
            Form::Object(view) => self.object(&view, name),
            Form::Case(case) => {
                self.leave_out(name, own_residue(case));
                match &case.rules {
                    Rules::Array(rules) => self.array(rules, name),
                    _ => self.scalar(case, arm.node, name),
                }
            }
            Form::AllBut(kind) => Body::Alias(self.complement(kind)),
            Form::Anything => Body::Alias(Type::any()),
            Form::Value(value) => {
                self.takes_more(name, "of listed values, only strings and integers are told apart");
                Body::Alias(any_of_kind(Kind::of(value)))
            }
        }
    }

    /// The type of every value that is not of `kind`.
    fn complement(&mut self, kind: Kind) -> Type {
        if let Some(known) = self.complements.get(&kind) {
            return known.clone();
        }
        let others = Kind::ALL.into_iter().filter(|other| *other != kind);
        let variants =
            others.map(|it| Variant::wrapping(&pascal_case(it.name()), any_of_kind(it))).collect();
        let ty = self.declare(
            &pascal_case(&format!("not {}", kind.noun())),
            Body::Union { tag: None, variants },
        );
        self.complements.insert(kind, ty.clone());
        ty
    }

    /// The rules of an arm that is one object.
    fn only_object(&self, arm: &Arm<'a>) -> Option<&'a ObjectRules> {
        match &arm.form {
            Form::Object(view) if view.inner.is_none() => Some(view.rules),
            Form::Object(ObjectView { inner: Some(_), .. }) | Form::Definition(_) => {
                let [only] = self.graph.case_ids(arm.node) else { return None };
                self.graph.case(*only).rules.as_object()
            }
            _ => None,
        }
    }

    fn tags(&self, arm: &Arm<'a>) -> Vec<(&'a str, &'a str)> {
        match (&arm.form, self.only_object(arm)) {
            (Form::Object(view), _) => view.tags(self.graph),
            (_, Some(rules)) => {
                self.graph.tags(rules).filter_map(|(key, it)| Some((key, it.as_str()?))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Takes out the arms that a tag tells apart, if those are all of them or end in a fallback.
    fn take_tagged(&self, arms: &mut Vec<Arm<'a>>) -> Option<TaggedArms<'a>> {
        let tags = Vec::from_iter(arms.iter().map(|arm| self.tags(arm)));
        // The tag of each arm under `key`, unless two have the same.
        let distinct = |key: &str| {
            let own =
                Vec::from_iter(tags.iter().map(|it| Some(it.iter().find(|it| it.0 == key)?.1)));
            let set = BTreeSet::from_iter(own.iter().flatten().copied());
            (set.len() == own.iter().flatten().count()).then_some((own, set))
        };
        let with_fallback = arms.iter().enumerate().find_map(|(at, arm)| {
            let Form::Object(view) = &arm.form else { return None };
            let fallback = view.as_fallback(self.graph)?;
            let (own, set) = distinct(fallback.key)?;
            (set == fallback.excluded && !set.is_empty()).then_some((fallback.key, own, Some(at)))
        });
        let (key, own, fallback) = with_fallback.or_else(|| {
            tags.first().filter(|_| arms.len() > 1)?.iter().find_map(|(key, _)| {
                distinct(key)
                    .filter(|(_, set)| set.len() == arms.len())
                    .map(|(own, _)| (*key, own, None))
            })
        })?;
        let (mut tagged, mut last) = (Vec::new(), None);
        for (at, (arm, tag)) in std::mem::take(arms).into_iter().zip(own).enumerate() {
            match tag {
                Some(_) => tagged.push((tag, arm)),
                None if fallback == Some(at) => last = Some((None, arm)),
                None => arms.push(arm),
            }
        }
        tagged.extend(last);
        Some(TaggedArms { key, arms: tagged })
    }

    fn tagged(&mut self, TaggedArms { key, arms }: TaggedArms<'a>, name: &str) -> Body {
        let (mut variants, mut names) = (Vec::new(), Scope::default());
        for (tag, arm) in arms {
            let label = match tag {
                Some(tag) => pascal_case(tag),
                None => (if names.is_free("Other") { "Other" } else { "Unknown" }).to_owned(),
            };
            let inner_name = format!("{name}{label}");
            let contents = match arm.form {
                Form::Object(mut view) => {
                    view.members.retain(|member| *member.name != *key);
                    view.residue.retain(|_| tag.is_some());
                    match view.inner {
                        Some(Inner::Definition(inner))
                            if tag.is_some()
                                && view.members.is_empty()
                                && view.residue.is_empty() =>
                        {
                            Contents::Wrapped(self.definition(inner))
                        }
                        // Whoever meets an unknown variant knows none of its members, and must lose none.
                        _ => Contents::Fields(self.fields(&view, &inner_name, tag.is_none())),
                    }
                }
                _ => Contents::Wrapped(self.ty(arm.node, &inner_name)),
            };
            let notes = arm.about.map(Notes::of).unwrap_or_default();
            variants.push(Variant {
                name: names.claim(&label, ""),
                notes,
                tag: tag.map(str::to_owned),
                contents,
            });
        }
        Body::Union { tag: Some(key.to_owned()), variants }
    }

    /// A union takes the first variant that fits, and an open object fits one that has more members.
    /// Those would then be lost, so that one goes before it.
    fn narrowest_first(&self, arms: Vec<Arm<'a>>) -> Vec<Arm<'a>> {
        let swallows = |wide: &Arm<'a>, narrow: &Arm<'a>| {
            let (wide, narrow) = (self.only_object(wide)?, self.only_object(narrow)?);
            let is_required = |key: &str| narrow.member(key).is_some_and(|it| it.is_required);
            let has_other_tag =
                |(key, tag)| self.graph.tags(narrow).any(|it| it.0 == key && it.1 != tag);
            let is_narrower = narrow.required().len() > wide.required().len()
                || wide.members().iter().all(|it| narrow.member(&it.name).is_some());
            Some(
                !wide.is_closed()
                    && wide.required().all(|it| is_required(&it.name))
                    && narrow.members().iter().any(|it| wide.member(&it.name).is_none())
                    && is_narrower
                    && !self.graph.tags(wide).any(has_other_tag),
            )
        };
        let mut ordered = Vec::<Arm<'a>>::new();
        for arm in arms {
            let first =
                ordered.iter().position(|it| !self.is_native && swallows(it, &arm) == Some(true));
            ordered.insert(first.unwrap_or(ordered.len()), arm);
        }
        ordered
    }

    /// What to call a variant among `all`: its title, its type, its tag, or a member that only it has.
    fn label(&self, piece: &Piece<'a>, all: &[Piece<'a>]) -> String {
        let arm = match piece {
            Piece::Arm(arm) => arm,
            Piece::Lowered { label, .. } => return (*label).to_owned(),
            Piece::Tagged(tagged) => return format!("By{}", pascal_case(tagged.key)),
        };
        let title = arm.about.and_then(|about| about.title.as_deref());
        let title = title.filter(|it| it.split_whitespace().count() <= MOST_WORDS_IN_A_NAME);
        let of_object = |view: &ObjectView<'a>| {
            let others = all.iter().filter_map(|other| match other {
                Piece::Arm(other) if !std::ptr::eq(other, arm) => self.only_object(other),
                _ => None,
            });
            others.clone().next()?;
            let origin = self
                .graph
                .cases(arm.node)
                .find(|it| it.rules.as_object().is_some_and(|it| std::ptr::eq(it, view.rules)));
            let is_own = |key: &&str| {
                others.clone().all(|it| it.member(key).is_none_or(|it| !it.is_required))
            };
            let own_key =
                || view.members.iter().filter(|it| it.is_required).map(|it| &*it.name).find(is_own);
            let tag = view.tags(self.graph).first().map(|(_, tag)| *tag);
            tag.or(self
                .rust_name(origin?.origin)
                .filter(|_| origin.is_some_and(|it| it.origin != arm.node)))
                .or_else(own_key)
        };
        pascal_case(title.unwrap_or_else(|| match &arm.form {
            Form::Definition(node) => self.rust_name(*node).unwrap_or("Value"),
            Form::Object(view) => of_object(view).unwrap_or("Object"),
            Form::Case(case) => match &case.rules {
                Rules::Number(number) => number.type_name(),
                rules => rules.kind().map_or("Value", Kind::name),
            },
            Form::Value(value) => Kind::of(value).name(),
            Form::AllBut(_) | Form::Anything => "Other",
        }))
    }

    /// `LocationList` for a `Vec<Location>`.
    fn list_label(&self, contents: &Contents) -> Option<String> {
        let Contents::Wrapped(Type::Builtin { arguments, .. }) = contents else { return None };
        let Type::Declared(item) = arguments.first()? else { return None };
        Some(format!("{}List", self.declarations[*item].name))
    }
}

fn any_of_kind(kind: Kind) -> Type {
    match kind {
        Kind::String => Type::plain("String"),
        Kind::Number => Type::plain("Float"),
        Kind::Array => Type::generic("Vec", [Type::any()]),
        Kind::Object => Type::plain("JsonObject"),
        Kind::Null => Type::Tuple(Vec::new()),
        Kind::Boolean => Type::plain("bool"),
    }
}

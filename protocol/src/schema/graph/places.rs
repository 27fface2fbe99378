//! What to call the place where a schema stands, such as `Task.status` or `Part(image).url`.

use super::{Case, Constraint, Graph, Home, NodeId, Root, Rules};

impl Graph {
    /// The definition or the part of a method that `id` was written in.
    pub(in crate::schema) fn root_of(&self, mut id: NodeId) -> Option<&Root> {
        loop {
            match &self.node(id).home {
                Home::Root(root) => return Some(root),
                Home::Within(parent) => id = *parent,
                Home::Made => return None,
            }
        }
    }

    /// The node that `id` was written in.
    pub(in crate::schema) fn parent_of(&self, id: NodeId) -> Option<NodeId> {
        if let Home::Within(parent) = self.node(id).home { Some(parent) } else { None }
    }

    /// The place where `id` was written, such as `Task.status`.
    pub fn place_of(&self, id: NodeId) -> Option<String> {
        match &self.node(id).home {
            Home::Root(root) => Some(root.name().to_owned()),
            Home::Within(parent) => {
                let mut constraints = self.node(*parent).constraints.iter();
                let step = constraints.find_map(|constraint| self.step_to(id, *parent, constraint));
                Some(self.place_of(*parent)? + &step.unwrap_or_default())
            }
            Home::Made => None,
        }
    }

    /// What `constraint` adds to the place of its `parent`, if it holds `child`.
    fn step_to(&self, child: NodeId, parent: NodeId, constraint: &Constraint) -> Option<String> {
        if let Constraint::AnyOf(arms) | Constraint::OneOf(arms) = constraint {
            let label = |_| Some(format!("({})", self.label(self.cases(child).next()?, parent)?));
            return arms.iter().find(|arm| **arm == child).and_then(label);
        }
        let Constraint::Rules(rules) = constraint else { return None };
        match rules {
            Rules::Array(array) if array.rest == child => Some("[]".to_owned()),
            Rules::Array(array) => {
                array.prefix.iter().position(|item| *item == child).map(|at| format!("[{at}]"))
            }
            Rules::Object(object) if object.keys == child => Some("{key}".to_owned()),
            Rules::Object(object) => {
                let named = object.members().iter().find(|member| member.schema == child);
                let is_free = object.others == child
                    || object.patterned.iter().any(|(_, schema)| *schema == child);
                if is_free {
                    Some("{}".to_owned())
                } else {
                    named.map(|member| format!(".{}", member.name))
                }
            }
            Rules::Values(_) | Rules::Number(_) | Rules::Text(_) => None,
        }
    }

    /// What to call one of the objects of `union`: its tag, its name, or a key that no other has.
    pub fn label(&self, arm: &Case, union: NodeId) -> Option<String> {
        let object = arm.rules.as_object()?;
        if let Some((_, tag)) = self.tags(object).next() {
            return Some(tag.as_str().map_or_else(|| tag.to_string(), str::to_owned));
        }
        let objects = Vec::from_iter(self.cases(union).filter_map(|case| case.rules.as_object()));
        let is_own =
            |key: &&str| objects.iter().filter(|other| other.member(key).is_some()).count() <= 1;
        let own_key = || object.sorted().map(|member| &*member.name).find(is_own);
        self.name_of(arm.origin).or_else(own_key).filter(|_| objects.len() > 1).map(str::to_owned)
    }
}

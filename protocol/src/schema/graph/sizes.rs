//! The size of each case's smallest value.
//!
//! A generator that follows these sizes gets out of any recursion, and knows beforehand when a value
//! would be too large. A case whose every value would be endless has none, and is dropped.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{CaseId, Graph, NodeId, Rules};

/// So many characters of a string count as one value.
pub(in crate::schema) const CHARACTERS_PER_VALUE: usize = 16;

impl Graph {
    /// Sizes are settled from the smallest up, as in a search for shortest paths.
    pub(super) fn measure_cases(&mut self) {
        let mut holders = vec![Vec::new(); self.cases.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            node.cases.iter().for_each(|case| holders[case.0 as usize].push(index as u32));
        }
        let mut needed_by = vec![Vec::new(); self.nodes.len()];
        let mut unsettled_parts = vec![0; self.cases.len()];
        let mut sizes = vec![0; self.cases.len()];
        // Most cases have the least size there is, and those need no place in the heap.
        let (mut smallest, mut ready) = (Vec::new(), BinaryHeap::new());
        for (index, case) in self.cases.iter().enumerate() {
            let Some((own_size, parts)) = needs(&case.rules) else { continue };
            (sizes[index], unsettled_parts[index]) = (own_size, parts.len());
            if parts.is_empty() && own_size == 1 {
                smallest.push(Reverse((own_size, index)));
            } else if parts.is_empty() {
                ready.push(Reverse((own_size, index)));
            }
            for (part, times) in parts {
                needed_by[self.resolve(part).0 as usize].push((index, times));
            }
        }
        while let Some(Reverse((size, index))) = smallest.pop().or_else(|| ready.pop()) {
            self.cases[index].least_size = size;
            // The first case of a node to be settled is its smallest, and leaves nothing for the others.
            for node in &holders[index] {
                for (waiting, times) in std::mem::take(&mut needed_by[*node as usize]) {
                    sizes[waiting] = sizes[waiting].saturating_add(size.saturating_mul(times));
                    unsettled_parts[waiting] -= 1;
                    ready.extend(
                        (unsettled_parts[waiting] == 0)
                            .then_some(Reverse((sizes[waiting], waiting))),
                    );
                }
            }
        }
        let has_values = |case: &CaseId| self.cases[case.0 as usize].least_size > 0;
        for node in self.nodes.iter_mut().filter(|node| !node.cases.iter().all(has_values)) {
            node.cases = node.cases.iter().copied().filter(has_values).collect();
        }
    }
}

/// The size of a smallest value without its parts, and how often it holds a value of which nodes.
/// There is none if the bounds on its count contradict each other.
fn needs(rules: &Rules) -> Option<(u64, Vec<(NodeId, u64)>)> {
    let count = Some(rules.count()).filter(|count| count.min <= count.max)?;
    Some(match rules {
        Rules::Values(_) | Rules::Number(_) => (1, Vec::new()),
        Rules::Text(_) => (1 + (count.min / CHARACTERS_PER_VALUE) as u64, Vec::new()),
        Rules::Array(array) => {
            let fixed = array.prefix.iter().take(count.min).map(|item| (*item, 1));
            let further = count.min.saturating_sub(array.prefix.len()) as u64;
            (1, fixed.chain((further > 0).then_some((array.rest, further))).collect())
        }
        Rules::Object(object) if object.required().len() > count.max => return None,
        Rules::Object(object) => (1, object.required().map(|member| (member.schema, 1)).collect()),
    })
}

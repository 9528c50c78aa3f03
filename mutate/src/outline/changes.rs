//! Follows an edit from the items that it touched to those that mention them.

use super::{Item, ItemId, Kind, Outline, Side, StoredOutline, Summary, compile_time, words};
use std::collections::{BTreeSet, HashMap, HashSet};

/// What an edit may have affected.
#[derive(Debug, Default)]
pub struct Impact {
    /// The items that are there before and after, and mention nothing that changed.
    unaffected: HashSet<ItemId>,
    removed: HashSet<ItemId>,
    /// The names of what changed, as the product sees them.
    names: HashSet<String>,
    reaches_everything: bool,
    reaches_all_tests: bool,
    reaches_product: bool,
    /// Whether it does more than add tests.
    changes_code: bool,
}

impl Impact {
    /// Whether no earlier result can be trusted.
    pub fn reaches_everything(&self) -> bool {
        self.reaches_everything
    }

    /// Whether any test may have changed, whatever its own items.
    pub fn reaches_all_tests(&self) -> bool {
        self.reaches_everything || self.reaches_all_tests
    }

    /// Whether any code but that of tests may act otherwise.
    pub fn reaches_product(&self) -> bool {
        self.reaches_everything || self.reaches_product
    }

    /// Whether it leaves all code as it was, apart from adding tests.
    pub fn only_adds_tests(&self) -> bool {
        !self.reaches_everything && !self.changes_code
    }

    /// Whether an item is gone.
    pub fn removes(&self, item: ItemId) -> bool {
        self.removed.contains(&item)
    }

    /// Whether an item is gone, or may mean something else now.
    pub fn affects(&self, item: ItemId) -> bool {
        self.reaches_everything || !self.unaffected.contains(&item)
    }

    /// Whether some code that is no item, such as a mutant's, names something that changed.
    pub fn affects_code(&self, code: &str) -> bool {
        words::split(code).any(|word| self.names.contains(word))
    }
}

impl Outline {
    /// What the edits that made this outline from `earlier` may have affected.
    pub fn impact_since(&self, earlier: &StoredOutline) -> Impact {
        let now: HashSet<_> = self.summaries().map(|item| item.id).collect();
        let then: HashSet<_> = earlier.items.iter().map(|item| item.id).collect();
        let gone = Vec::from_iter(earlier.items.iter().filter(|it| !now.contains(&it.id)));
        let new = self.summaries().filter(|it| !then.contains(&it.id));
        let mut impact = self.spread(gone.iter().copied().chain(new).map(|it| (it, true)));
        impact.changes_code |= !gone.is_empty();
        impact.removed.extend(gone.iter().map(|item| item.id));
        impact.reaches_everything |= self.visible_text() != earlier.visible_text;
        impact
    }

    /// Which of this outline's items are affected by the test code that `later` has changed or dropped.
    /// What was only added, and edits of the product, weaken no test.
    pub fn test_code_lost_in(&self, later: &Outline) -> Impact {
        let kept: HashSet<_> = later.summaries().map(|item| item.id).collect();
        let is_lost = |item: &&Summary| item.side != Side::Product && !kept.contains(&item.id);
        self.spread(self.summaries().filter(is_lost).map(|it| (it, false)))
    }

    /// What may hold a value that the compiler got from a `const fn` or a macro of this name.
    pub fn impact_at_compile_time(&self, name: &str) -> Impact {
        let uses = self.files.values().map(|file| &file.compile_time);
        let names = compile_time::callers(name.trim_start_matches("r#"), uses);
        let mut holders = HashSet::new();
        for (path, file) in &self.files {
            let places = file.compile_time.places_of(&names);
            holders.extend(places.filter_map(|at| self.item_at(path, at)));
        }
        let is_holder = |item: &&Item| match item.summary.kind {
            Kind::Doc => item.mentions.contains("const") && !item.mentions.is_disjoint(&names),
            _ => holders.contains(&item.summary.id),
        };
        self.spread(
            self.items()
                .filter(is_holder)
                .map(|it| (&it.summary, false)),
        )
    }

    /// What an edit inside one item may affect.
    pub fn impact_of(&self, item: ItemId) -> Impact {
        self.spread(
            self.summaries()
                .filter(|it| it.id == item)
                .map(|it| (it, false)),
        )
    }

    /// The product's items among those that an edit inside one item may affect.
    pub fn users_of(&self, item: ItemId) -> BTreeSet<ItemId> {
        let impact = self.impact_of(item);
        let product = self.summaries().filter(|it| it.side == Side::Product);
        (product.map(|it| it.id).filter(|&it| impact.affects(it))).collect()
    }

    /// Each of the `changed` items comes with whether its scopes count.
    fn spread<'a>(&'a self, changed: impl Iterator<Item = (&'a Summary, bool)>) -> Impact {
        let mut by_mention: HashMap<&str, Vec<&Item>> = HashMap::new();
        for item in self.items() {
            for word in &item.mentions {
                by_mention.entry(word).or_default().push(item);
            }
        }
        let mut impact = Impact {
            unaffected: self.summaries().map(|item| item.id).collect(),
            ..Impact::default()
        };
        let mut pending = Vec::from_iter(changed);
        for (item, _) in &pending {
            impact.unaffected.remove(&item.id);
        }
        let mut seen = HashSet::new();
        let includes_code = self.files.values().any(|it| it.includes_code);
        while let Some((item, with_scopes)) = pending.pop() {
            impact.reaches_product |= item.side == Side::Product;
            impact.changes_code |= !matches!(item.kind, Kind::Test | Kind::Doc);
            // Included code may use any name.
            let is_global = item.is_global
                || includes_code && item.kind != Kind::Test && !item.names.is_empty();
            impact.reaches_everything |= is_global && item.side == Side::Product;
            impact.reaches_all_tests |= is_global;
            let only_tests = item.side == Side::Tests;
            let scopes = item.scopes.iter().filter(|_| with_scopes);
            for name in item.names.iter().chain(scopes) {
                if !seen.insert((name, only_tests)) {
                    continue;
                }
                impact.names.extend((!only_tests).then(|| name.clone()));
                for user in by_mention.get(name.as_str()).into_iter().flatten() {
                    let user = &user.summary;
                    let sees = !only_tests || user.side != Side::Product;
                    if sees && impact.unaffected.remove(&user.id) {
                        // A glob has no name of its own by which its users could be found.
                        pending.push((user, user.names.is_empty()));
                    }
                }
            }
        }
        impact
    }
}

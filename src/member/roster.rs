//! Subsystems in their order.

use super::{Member, Options, Plan, Requirements, Timing};
use crate::error::Error;
use crate::names::nearest;

pub struct Roster<S: ?Sized> {
    pub members: Vec<Member<S>>,
    /// What a new member starts with.
    timing: Option<Timing>,
}

impl<S: ?Sized> Default for Roster<S> {
    fn default() -> Self {
        Self { members: Vec::new(), timing: None }
    }
}

impl Options {
    pub(crate) fn name_or(&self, own: impl FnOnce() -> String) -> String {
        self.name.clone().unwrap_or_else(own)
    }
}

impl<S: ?Sized> Roster<S> {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.members.iter().map(|member| member.name.as_str())
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.names().position(|held| held == name)
    }

    pub fn set_timing(&mut self, timing: Option<Timing>) {
        self.timing = timing;
        self.members.iter_mut().for_each(|member| member.timing = timing);
    }

    pub fn timings(&self) -> impl Iterator<Item = (&str, Timing)> {
        self.members.iter().filter_map(|member| Some((member.name.as_str(), member.timing?)))
    }

    /// Where a new member with these options belongs.
    pub fn place(&self, kind: &'static str, name: &str, options: &Options) -> Result<usize, Error> {
        let positions = |names: &[String]| -> Result<Vec<usize>, Error> {
            let unknown = |name: &str| Error::UnknownName {
                kind,
                name: name.to_owned(),
                nearest: nearest(name, self.names()),
            };
            names.iter().map(|name| self.position(name).ok_or_else(|| unknown(name))).collect()
        };
        let before = positions(&options.before)?.into_iter().min();
        let after = positions(&options.after)?.into_iter().max();
        match (after, before) {
            (Some(after), Some(before)) if after >= before => Err(Error::ImpossibleOrder {
                name: name.to_owned(),
                after: self.members[after].name.clone(),
                before: self.members[before].name.clone(),
            }),
            (_, Some(before)) => Ok(before),
            (Some(after), None) => Ok(self.end_of_followers(after)),
            (None, None) => Ok(self.members.len()),
        }
    }

    /// Just past `leader` and all that were placed after it, so that those keep the order added.
    fn end_of_followers(&self, leader: usize) -> usize {
        let mut chain = vec![&self.members[leader].name];
        let mut end = leader + 1;
        for (position, member) in self.members.iter().enumerate().skip(end) {
            if member.follows.as_ref().is_some_and(|name| chain.contains(&name)) {
                chain.push(&member.name);
                end = position + 1;
            }
        }
        end
    }

    pub fn insert(
        &mut self,
        position: usize,
        name: String,
        state: Box<S>,
        requirements: Requirements,
        options: Options,
    ) {
        let Options { before, after, layers, conditions, .. } = options;
        let follows = after.into_iter().max_by_key(|name| self.position(name));
        let follows = follows.filter(|_| before.is_empty());
        let plan = Plan::new(requirements, layers);
        let timing = self.timing;
        let member =
            Member { name, enabled: true, heard: false, plan, timing, state, conditions, follows };
        self.members.insert(position, member);
    }
}

//! Run conditions: the user's own, and those that name states.

use std::any::TypeId;
use std::rc::Rc;

use crate::error::short_name_of;
use crate::json::{Style, Writer};
use crate::world::{Resources, State, States};

type Test = Rc<dyn Fn(&Resources) -> bool>;

#[derive(Clone)]
pub struct Condition {
    pub holds: Test,
    /// For the schedule's description.
    pub label: String,
    /// The type of states that it needs, with its name.
    pub states: Option<(TypeId, String)>,
}

impl Condition {
    pub(super) fn new(holds: Test) -> Self {
        Self { holds, label: "if its run condition holds".to_owned(), states: None }
    }
}

#[derive(Clone)]
pub struct StateCondition {
    states: (TypeId, String),
    label: String,
    is_on_top: Test,
    is_on_stack: Test,
    allows_others_above: bool,
}

impl StateCondition {
    pub(super) fn new<S: State>(state: S, allows_others_above: bool) -> Self {
        let mut writer = Writer::new(Style::Json, usize::MAX);
        // The label is only for show, so it may be cut short.
        let _ = state.serialize(&mut writer);
        let test = |matches: fn(&States<S>, &S) -> bool| -> Test {
            let state = state.clone();
            Rc::new(move |resources| resources.get().is_some_and(|states| matches(states, &state)))
        };
        Self {
            states: (TypeId::of::<S>(), short_name_of::<S>()),
            label: format!("{}::{}", short_name_of::<S>(), writer.into_string().trim_matches('"')),
            is_on_top: test(|states, state| states.current() == state),
            is_on_stack: test(States::contains),
            allows_others_above,
        }
    }

    /// Returns one condition for each type, which holds in any of that type's states.
    pub(super) fn join(all: &[Self], is_drawer: bool) -> Vec<Condition> {
        let mut joined = Vec::<Condition>::new();
        for state in all {
            let (holds, label) = if is_drawer || state.allows_others_above {
                (state.is_on_stack.clone(), format!("in or above {}", state.label))
            } else {
                (state.is_on_top.clone(), format!("in {}", state.label))
            };
            let states = Some(state.states.clone());
            match joined.iter_mut().find(|condition| condition.states == states) {
                Some(condition) => {
                    let earlier = condition.holds.clone();
                    condition.holds =
                        Rc::new(move |resources| earlier(resources) || holds(resources));
                    condition.label += &format!(" or {label}");
                }
                None => joined.push(Condition { holds, label, states }),
            }
        }
        joined
    }
}

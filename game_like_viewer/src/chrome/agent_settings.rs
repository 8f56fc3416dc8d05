//! The choices of an agent's mode, model and commands.

use ringside_components::{
    action::Action,
    chooser::{Alternative, Chooser},
    steering::SteerAction,
    view::Overlay,
};
use ringside_protocol::{AgentSetting, AgentStatus, Offer, Steer};

/// The action that offers them, unless there is nothing to choose.
pub(super) fn offer(agent: &AgentStatus) -> Option<Action> {
    let leading_to = |chooser: Chooser, detail: String| Alternative {
        label: chooser.title.clone(),
        detail,
        is_current: false,
        action: Action::Show(Overlay::Choose(chooser)),
    };
    let settings = agent.settings.iter().filter(|setting| !setting.values.is_empty());
    let settings = settings.map(|it| leading_to(values(agent, it), it.current_name().into()));
    let commands = &agent.abilities.commands;
    let commands = (!commands.is_empty()).then(|| {
        leading_to(
            Chooser::new("Commands", commands.iter().map(command)),
            "Or type / in the prompt".into(),
        )
    });
    let chooser = Chooser::new(&agent.name, settings.chain(commands));
    (!chooser.alternatives.is_empty()).then_some(Action::Show(Overlay::Choose(chooser)))
}

fn values(agent: &AgentStatus, setting: &AgentSetting) -> Chooser {
    let value = |Offer { id, name, about }: &Offer| Alternative {
        label: name.clone(),
        detail: about.clone(),
        is_current: *id == setting.current,
        action: Steer::Set {
            target: Some(agent.name.clone()),
            setting: setting.id.clone(),
            value: id.clone(),
        }
        .into(),
    };
    Chooser::new(&setting.name, setting.values.iter().map(value))
}

pub(super) fn command(Offer { id, about, .. }: &Offer) -> Alternative {
    let action = Action::Steer(SteerAction::StartWith(id.clone()));
    Alternative { label: format!("/{id}"), detail: about.clone(), is_current: false, action }
}

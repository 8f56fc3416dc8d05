//! Trajectories in the Agent Trajectory Interchange Format, whose steps hold their own results.

use ringside_model::{
    entry::{Entry, ToolResult, labels},
    error::Result,
    facts::{Usage, UsageKind},
    json::Fields,
    tools,
};
use ringside_protocol::{Role, last_name};
use serde_json::json;

use crate::{
    agent::Agent,
    containers::{
        conversion::{Convert, Output},
        document::{Members, Span},
        log::EarlierLines,
    },
    heading::Heading,
    provider::{ActivityReader, Provider, Start},
    providers::{
        blocks,
        common::{activity, dated, of_subagent_if, unless_known, usage_with_cache},
    },
    session::SessionFile,
};

pub struct Atif;

impl Provider for Atif {
    fn name(&self) -> &'static str {
        "ATIF trajectories"
    }

    fn agents(&self) -> &'static [Agent] {
        const { &[Agent::named("atif", "ATIF")] }
    }

    fn conversion(&self, start: &Start) -> Option<Convert> {
        (start.is_object_with(&["schema_version"]) && start.mentions("\"ATIF-")).then_some(convert)
    }

    fn decode(&self, step: &Fields) -> Vec<Entry> {
        let mut entries = vec![Entry::message(Role::Thinking, step.text("reasoning_content"))];
        entries.extend(match &*step.text("source") {
            "user" => blocks::plain(Role::User, step.get("message")),
            "agent" => blocks::plain(Role::Assistant, step.get("message")),
            _ => blocks::decode(Role::System, step.get("message"), |text| {
                vec![Entry::aside(labels::INSTRUCTIONS, text)]
            }),
        });
        let calls: Vec<_> = step.objects("tool_calls").collect();
        entries.extend(calls.iter().map(|it| {
            tools::call(&it.text("tool_call_id"), &it.text("function_name"), it.get("arguments"))
        }));
        for result in step.object("observation").objects("results") {
            // One screen may answer all the calls of a step.
            let id = result
                .first_text(&["source_call_id"])
                .or_else(|| calls.last()?.first_text(&["tool_call_id"]))
                .unwrap_or_default();
            let path = result
                .objects("subagent_trajectory_ref")
                .find_map(|it| it.owned(&["trajectory_path"]));
            let subagent = path.map(|path| last_name(&path).trim_end_matches(".json").into());
            entries.push(blocks::result(
                ToolResult { subagent, ..ToolResult::of(&id) },
                result.get("content"),
            ));
        }
        dated(of_subagent_if(step.object("of").is_true("subagent"), entries), self.time(step))
    }

    fn unknown_type(&self, step: &Fields) -> Option<String> {
        unless_known(&step.text("source"), &["user", "agent", "system"])
    }

    fn activity_reader(&self, _: EarlierLines) -> Option<Box<dyn ActivityReader>> {
        Some(activity(&["\"metrics\""], |step| {
            let (tokens, of) = (step.object("metrics"), step.object("of"));
            let tokens = tokens
                .clone()
                .with("written", tokens.object("extra").get("cache_creation_input_tokens"));
            let model = step.owned(&["model_name"]).or_else(|| of.owned(&["model"]));
            let usage = usage_with_cache(
                &tokens,
                ["prompt_tokens", "completion_tokens", "cached_tokens", "written"],
                model,
            );
            (step.has("metrics") && !step.is_true("is_copied_context"))
                .then_some(Usage { kind: UsageKind::Aside.when(of.is_true("subagent")), ..usage })
        }))
    }
}

fn convert(file: &SessionFile, out: &mut Output) -> Result<Heading> {
    let mut write_steps = |trajectory: &Members, is_subagent: bool| {
        let model = trajectory.get("agent").view().fields().owned(&["model_name"]);
        let of = json!({"model": model, "subagent": is_subagent});
        trajectory
            .elements("steps")
            .try_for_each(|step| out.copy_with(&step?, "of", &of))
            .map(|()| model)
    };
    let trajectory = Span::whole(&*file.blob).members()?;
    let model = write_steps(&trajectory, false)?;
    for embedded in trajectory.elements("subagent_trajectories") {
        write_steps(&embedded?.members()?, true)?;
    }
    // Its `session_id` is shared by a run's other files, so it names nothing.
    Ok(Heading { model, ..Heading::default() })
}

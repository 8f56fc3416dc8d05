//! Starts, mutes and ends a spoken conversation. Leaving its transcript ends it too.

use bevy::prelude::*;
use ringside_components::{
    action::{Action, Actions},
    voice::{Microphone, Voice},
};

use crate::{AddToPhase, InitPerTranscript, Phase};

pub(crate) fn plugin(app: &mut App) {
    app.init_per_transcript::<Voice>().add_to_phase(Phase::Act, act);
}

fn act(mut voice: ResMut<Voice>, actions: Res<Actions>) {
    for action in actions.iter() {
        match *action {
            Action::SetVoice(microphone) => voice.0 = microphone,
            Action::VoiceStarted if voice.0 == Some(Microphone::Starting) => {
                voice.0 = Some(Microphone::On);
            }
            _ => {}
        }
    }
}

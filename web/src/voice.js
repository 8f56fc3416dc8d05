/** A spoken conversation: the microphone and the speaker, joined to a socket of the server's. */

import { openSocket } from "./connection.js";

/**
 * @import { Host, HostPage } from "./host.js"
 * @typedef {{ session: string, life: AbortController, track?: MediaStreamTrack }} Call
 */

const REFUSALS = new Map([
  [
    "NotAllowedError",
    "The microphone was refused. Allow it for this page in the browser's settings, and try again.",
  ],
  ["NotFoundError", "No microphone was found."],
  ["NotReadableError", "The microphone cannot be used. Another program may have it."],
]);
/** With this many bytes unsent, about five seconds, the link is too slow to talk over. */
const LONGEST_BACKLOG = 240_000;

/** Keeps to what the viewer shows of the microphone. */
export class Voice {
  #host;
  /** @type {Call | undefined} */
  #call;

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
    host.signal.addEventListener("abort", () => this.set(null, null));
  }

  /**
   * @param {string | null} session
   * @param {HostPage["microphone"]} microphone
   */
  set(session, microphone) {
    if (!microphone || this.#call?.session !== session) {
      this.#call?.life.abort();
      this.#call = undefined;
    }
    if (!microphone || !session) return;
    if (!this.#call) this.#start(session);
    // Silence goes on being sent, so that the service can tell that the user has finished.
    else if (this.#call.track) this.#call.track.enabled = microphone !== "muted";
  }

  /** @param {string} session */
  async #start(session) {
    const life = new AbortController();
    /** @type {Call} */
    const call = { session, life };
    this.#call = call;
    const end = (/** @type {string} */ reason) => {
      if (life.signal.aborted) return;
      life.abort();
      this.#host.bridge.setListening(false);
      this.#host.notify(reason);
    };
    try {
      const stream = await openMicrophone();
      const [track] = stream.getAudioTracks();
      call.track = track;
      atEnd(life.signal, () => track.stop());
      track.onended = () => end("The microphone was disconnected.");
      const worklet = await startWorklet(stream, life.signal);
      if (!life.signal.aborted) this.#join(worklet, session, life.signal, end);
    } catch (error) {
      const { name, message } = /** @type {Error} */ (error);
      end(REFUSALS.get(name) ?? message);
    }
  }

  /**
   * @param {MessagePort} worklet
   * @param {string} session
   * @param {AbortSignal} ended
   * @param {(reason: string) => void} end
   */
  #join(worklet, session, ended, end) {
    const socket = openSocket(`api/sessions/${encodeURIComponent(session)}/voice`);
    let listens = false;
    atEnd(ended, () => socket.close());
    socket.binaryType = "arraybuffer";
    socket.onclose = () => end("The connection to Ringside was lost, so the microphone is off.");
    socket.onmessage = ({ data }) => {
      if (data instanceof ArrayBuffer) return worklet.postMessage(data, [data]);
      const event = JSON.parse(data);
      if (event.type === "ended") return end(event.reason);
      if (event.type !== "listening") return worklet.postMessage(event);
      listens = true;
      this.#host.bridge.setListening(true);
      this.#host.wake();
    };
    worklet.onmessage = ({ data }) => {
      if (socket.bufferedAmount > LONGEST_BACKLOG) end("The connection is too slow to talk over.");
      if (listens && !ended.aborted)
        socket.send(data instanceof ArrayBuffer ? data : JSON.stringify(data));
    };
  }
}

/**
 * @param {AbortSignal} ended
 * @param {() => void} cleanUp
 */
function atEnd(ended, cleanUp) {
  if (ended.aborted) cleanUp();
  else ended.addEventListener("abort", cleanUp);
}

async function openMicrophone() {
  if (!isSecureContext) {
    throw new Error(
      "A browser lends its microphone only to a page on HTTPS, or on the same device.",
    );
  }
  const audio = { channelCount: 1, echoCancellation: true, noiseSuppression: true };
  return navigator.mediaDevices.getUserMedia({ audio });
}

/**
 * @param {MediaStream} microphone
 * @param {AbortSignal} ended
 */
async function startWorklet(microphone, ended) {
  const context = new AudioContext();
  atEnd(ended, () => context.close());
  await context.audioWorklet.addModule("voice-worklet.js");
  const node = new AudioWorkletNode(context, "voice", { outputChannelCount: [1] });
  context.createMediaStreamSource(microphone).connect(node).connect(context.destination);
  await context.resume();
  return node.port;
}

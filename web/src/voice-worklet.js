/**
 * Turns the microphone into the service's samples, and plays the service's own. It changes their
 * rate itself, because Firefox joins a microphone only to a context at the device's rate.
 */

const RATE = 24_000;
/** Twenty milliseconds. */
const SENT_SAMPLES = 480;
const FULL_SCALE = 0x7fff;

/** What is used of a worklet's scope, which the page's types do not have. */
const scope = /** @type {{
  sampleRate: number,
  AudioWorkletProcessor: new () => { port: MessagePort },
  registerProcessor(name: string, processor: new () => object): void,
}} */ (/** @type {unknown} */ (globalThis));

/** How far one of the device's samples moves among the service's. */
const STEP = RATE / scope.sampleRate;

/** Averages the device's samples into the service's. */
class Recorder {
  #samples = new Int16Array(SENT_SAMPLES);
  #filled = 0;
  #position = 0;
  #sum = 0;
  #count = 0;

  /**
   * @param {Float32Array} input
   * @param {MessagePort} port
   */
  record(input, port) {
    for (const sample of input) {
      this.#sum += Math.max(-1, Math.min(1, sample));
      this.#count++;
      this.#position += STEP;
      if (this.#position < 1) continue;
      for (; this.#position >= 1; this.#position--) {
        this.#samples[this.#filled] = (this.#sum / this.#count) * FULL_SCALE;
        this.#filled = (this.#filled + 1) % SENT_SAMPLES;
        if (this.#filled === 0) port.postMessage(this.#samples.buffer);
      }
      this.#sum = 0;
      this.#count = 0;
    }
  }
}

/** Plays replies one after another, and knows how much of each has been heard. */
class Player {
  /** @type {{ id: string, samples: Int16Array, start: number }[]} */
  #pieces = [];
  /** The reply that is arriving, and how many samples it has had. */
  #reply = { id: "", length: 0 };
  /** Within the first piece. */
  #position = 0;

  /** @param {string} id */
  begin(id) {
    this.#reply = { id, length: 0 };
  }

  /** @param {ArrayBuffer} bytes */
  add(bytes) {
    const samples = new Int16Array(bytes, 0, bytes.byteLength >> 1);
    this.#pieces.push({ id: this.#reply.id, samples, start: this.#reply.length });
    this.#reply.length += samples.length;
  }

  /** Drops what has not been played. Gives how much was heard of each reply that this cuts. */
  interrupt() {
    const heard = new Map();
    for (const { id, start } of this.#pieces.splice(0)) {
      if (!heard.has(id)) heard.set(id, Math.floor(((start + this.#position) * 1000) / RATE));
      this.#position = 0;
    }
    return Array.from(heard, ([id, milliseconds]) => ({ id, milliseconds }));
  }

  /** @param {Float32Array} output */
  play(output) {
    for (let at = 0; at < output.length; at++) {
      while (this.#pieces[0] && this.#position >= this.#pieces[0].samples.length) {
        this.#position -= this.#pieces[0].samples.length;
        this.#pieces.shift();
      }
      if (!this.#pieces[0]) return;
      const { samples } = this.#pieces[0];
      const index = Math.floor(this.#position);
      const next = samples[index + 1] ?? this.#pieces[1]?.samples[0] ?? samples[index];
      output[at] =
        (samples[index] + (next - samples[index]) * (this.#position - index)) / FULL_SCALE;
      this.#position += STEP;
    }
  }
}

class VoiceProcessor extends scope.AudioWorkletProcessor {
  #recorder = new Recorder();
  #player = new Player();

  constructor() {
    super();
    this.port.onmessage = ({ data }) => {
      if (data instanceof ArrayBuffer) this.#player.add(data);
      else if (data.type === "reply") this.#player.begin(data.id);
      else for (const played of this.#player.interrupt()) this.port.postMessage(played);
    };
  }

  /**
   * @param {Float32Array[][]} inputs
   * @param {Float32Array[][]} outputs
   */
  process([[input]], [[output]]) {
    this.#recorder.record(input ?? output, this.port);
    this.#player.play(output);
    return true;
  }
}

scope.registerProcessor("voice", VoiceProcessor);

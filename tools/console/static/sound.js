// Two rising notes for a tag that is done, and three low ones for a tag that is not.

const TUNES = {
  done: { wave: "sine", hertz: [880, 1320], seconds: 0.11 },
  failed: { wave: "square", hertz: [220, 185, 147], seconds: 0.17 },
};
let context = null;

/** Browsers keep a page silent until it has been clicked or typed in. */
export const canSound = () => navigator.userActivation?.hasBeenActive ?? true;

export function play(name) {
  if (!canSound()) return;
  context ??= new AudioContext();
  context.resume();
  const { wave, hertz, seconds } = TUNES[name];
  hertz.forEach((frequency, at) => {
    const start = context.currentTime + at * seconds;
    const note = new OscillatorNode(context, { type: wave, frequency });
    const volume = new GainNode(context);
    volume.gain.setValueAtTime(0.25, start).exponentialRampToValueAtTime(0.02, start + seconds);
    note.connect(volume).connect(context.destination);
    note.start(start);
    note.stop(start + seconds);
  });
}

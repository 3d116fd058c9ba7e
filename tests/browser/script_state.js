// Follows Streamlit's messages, so that a test knows whether the script owes the page an answer.
// The numbers are fields of its BackMsg and ForwardMsg.
const RERUN_SCRIPT = 11;
const NEW_SESSION = 4;
const SCRIPT_FINISHED = 6;
const FINISHED_EARLY_FOR_RERUN = 2;

// The top-level fields of a protobuf message that has only numbers and strings of bytes.
function fieldsOf(data) {
  const bytes = new Uint8Array(data);
  const fields = new Map();
  let at = 0;
  const readNumber = () => {
    let number = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = bytes[at++];
      number += (byte & 127) * scale;
      if (!(byte & 128)) return number;
    }
  };
  while (at < bytes.length) {
    const tag = readNumber();
    const number = readNumber();
    fields.set(tag >> 3, number);
    if ((tag & 7) === 2) at += number;
  }
  return fields;
}

let state = "asked";
let changedAt = 0;

function enter(next) {
  state = next;
  changedAt = performance.now();
}

window.WebSocket = class extends WebSocket {
  constructor(...parameters) {
    super(...parameters);
    this.addEventListener("message", ({ data }) => {
      const fields = fieldsOf(data);
      if (fields.has(NEW_SESSION)) enter("running");
      const hasFinished = fields.has(SCRIPT_FINISHED) && fields.get(SCRIPT_FINISHED) !== FINISHED_EARLY_FOR_RERUN;
      if (hasFinished && state === "running") enter("idle");
    });
  }

  send(data) {
    if (fieldsOf(data).has(RERUN_SCRIPT)) enter("asked");
    super.send(data);
  }
};

// An action's request leaves within a few frames, so the page is at rest once so many have passed without one.
window.atRest = async () => {
  for (let quietFrames = 0; quietFrames < 4; ) {
    const before = changedAt;
    await new Promise(requestAnimationFrame);
    const isDrawn = document.querySelector("[data-test-script-state=notRunning]");
    quietFrames = state === "idle" && isDrawn && changedAt === before ? quietFrames + 1 : 0;
  }
  return true;
};

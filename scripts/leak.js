// A server that forgets to end its sessions. Either command shows what holds them:
//   vm leaks scripts/leak.js
//   vm run --heap-snapshot out.heapsnapshot scripts/leak.js && vm heap summary out.heapsnapshot

class Session {
  constructor(id) {
    this.id = id;
    this.history = [];
  }
}

const sessions = new Map();

function render(session, page) {
  const rows = [];
  for (let row = 0; row < 100; row++) rows.push(`<li>${page} ${row} for ${session.id}</li>`);
  return rows.join("");
}

function handleVisit(id) {
  const session = new Session(id);
  sessions.set(id, session);
  let sent = 0;
  for (let page = 0; page < 20; page++) {
    session.history.push({ page, at: id * 20 + page });
    sent += render(session, page).length;
  }
  // The fix: sessions.delete(id);
  return sent;
}

let sent = 0;
for (let id = 0; id < 1000; id++) sent += handleVisit(id);
console.log(`Sent ${sent} characters; ${sessions.size} sessions are still open`);

//! A `--serve` adapter for an editor built on automerge.
//!
//! The server and each client hold a replica, and a section is a key of its root map. Automerge
//! decides what is concurrent and what survives; this file only carries changes at the times that
//! the scenario gives. Where two writes did not see each other, `get_all` holds both, and that is
//! reported as a conflict.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::io::{BufRead, stdin};

use automerge::transaction::Transactable;
use automerge::{ActorId, AutoCommit, Change, ObjId, ROOT, ReadDoc};
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Automerge picks the winner by its own rule and has no votes, so `versions`, the pending-list
/// steps and the warnings are left out.
const REPORTS: [&str; 5] = ["CC.push", "CS.check", "CS.update", "CC.pull", "CC.display"];

struct Client {
    replica: AutoCommit,
    interval: u64,
    phase: u64,
    draft: Option<(u64, String)>,
    /// The sections that the server has updated since the last pull.
    news: BTreeSet<u64>,
}

enum Task {
    Arrive(u64, Vec<Change>),
    Pull,
    Display(BTreeSet<u64>, Box<AutoCommit>),
    PushDone(u64),
}

#[derive(Default)]
struct Editor {
    push_time: u64,
    window: u64,
    pull_time: u64,
    server: AutoCommit,
    clients: BTreeMap<u64, Client>,
    /// By time, kind of task, and client: the order within an instant.
    agenda: BTreeMap<(u64, u8, u64), Vec<Task>>,
    events: Vec<Value>,
}

fn number(request: &Value, key: &str) -> Result<u64> {
    request[key]
        .as_u64()
        .ok_or_else(|| format!("{key} is missing").into())
}

impl Editor {
    fn answer(&mut self, line: &str) -> Result<Value> {
        let request: Value = serde_json::from_str(line)?;
        let op = request["op"].as_str().ok_or("op is missing")?;
        let number = |key| number(&request, key);
        if let Some(time) = request["time"].as_u64() {
            self.run_before(time)?;
        }
        let mut answer = json!({});
        match op {
            "open" if request["stale_edit"] != "overwrite" => {
                return Ok(json!({"unsupported": "stale edits that conflict"}));
            }
            "open" => {
                let push_time = number("push_time")?;
                let window = push_time + number("transfer_time")? + number("processing_time")?;
                *self = Self {
                    push_time,
                    window,
                    pull_time: number("pull_time")?,
                    ..Self::default()
                };
                answer["reports"] = json!(REPORTS);
            }
            "join" => {
                let id = number("client")?;
                let client = Client {
                    replica: AutoCommit::new().with_actor(ActorId::from([id as u8])),
                    interval: number("pull_interval")?,
                    phase: number("pull_phase").unwrap_or(0),
                    draft: None,
                    news: BTreeSet::new(),
                };
                self.clients.insert(id, client);
            }
            "edit" => {
                let text = request["text"].as_str().ok_or("text is missing")?;
                self.client(number("client")?)?.draft = Some((number("section")?, text.to_owned()));
            }
            "leave" => self.push(number("client")?, number("time")?)?,
            "pend" => {}
            "finish" => {
                self.run_before(u64::MAX)?;
                answer["views"] = self.views()?.into();
            }
            _ => return Ok(json!({"unsupported": format!("`{op}`")})),
        }
        answer["events"] = std::mem::take(&mut self.events).into();
        Ok(answer)
    }

    fn client(&mut self, id: u64) -> Result<&mut Client> {
        Ok(self.clients.get_mut(&id).ok_or("no such client")?)
    }

    fn schedule(&mut self, time: u64, client: u64, task: Task) {
        let turn = match task {
            Task::Arrive(..) => 0,
            Task::Pull => 1,
            Task::Display(..) | Task::PushDone(_) => 2,
        };
        self.agenda
            .entry((time, turn, client))
            .or_default()
            .push(task);
    }

    fn report(&mut self, time: u64, actor: &str, step: &str, section: Option<u64>, status: &str) {
        self.events.push(json!({"time": time, "actor": actor, "step": step, "section": section, "status": status}));
    }

    /// The write happens as the user leaves, so it supersedes whatever is on display by then.
    fn push(&mut self, id: u64, now: u64) -> Result<()> {
        let client = self.client(id)?;
        let (section, text) = client.draft.take().ok_or("nothing was typed")?;
        let before = client.replica.get_heads();
        client.replica.put(ROOT, section.to_string(), text)?;
        let changes = client.replica.get_changes(&before);
        self.report(now, &format!("CC{id}"), "push", Some(section), "start");
        self.schedule(now + self.push_time, id, Task::PushDone(section));
        self.schedule(now + self.window, id, Task::Arrive(section, changes));
        Ok(())
    }

    fn run_before(&mut self, end: u64) -> Result<()> {
        while let Some(next) = self.agenda.first_entry().filter(|next| next.key().0 < end) {
            let ((now, _, id), tasks) = next.remove_entry();
            for task in tasks {
                self.perform(now, id, task)?;
            }
        }
        Ok(())
    }

    fn perform(&mut self, now: u64, id: u64, task: Task) -> Result<()> {
        let actor = format!("CC{id}");
        match task {
            Task::PushDone(section) => self.report(now, &actor, "push", Some(section), "done"),
            Task::Arrive(section, changes) => {
                self.server.apply_changes(changes)?;
                let concurrent = self.server.get_all(ROOT, section.to_string())?.len() > 1;
                let finding = if concurrent {
                    "conflictTrue"
                } else {
                    "conflictFalse"
                };
                self.report(now, "CS", "check", Some(section), finding);
                self.report(now, "CS", "update", Some(section), "done");
                let mut pulls = Vec::new();
                for (id, client) in &mut self.clients {
                    if client.news.is_empty() {
                        let wait = now
                            .saturating_sub(client.phase)
                            .next_multiple_of(client.interval);
                        pulls.push((client.phase + wait, *id));
                    }
                    client.news.insert(section);
                }
                for (time, id) in pulls {
                    self.schedule(time, id, Task::Pull);
                }
            }
            Task::Pull => {
                let news = std::mem::take(&mut self.client(id)?.news);
                let snapshot = Box::new(self.server.fork());
                self.report(now, &actor, "pull", None, "done");
                self.schedule(now + self.pull_time, id, Task::Display(news, snapshot));
            }
            Task::Display(sections, mut snapshot) => {
                self.client(id)?.replica.merge(&mut snapshot)?;
                for section in sections {
                    self.report(now, &actor, "display", Some(section), "done");
                }
            }
        }
        Ok(())
    }

    /// Automerge's winner stands for the global text, and the other values for the pending list.
    fn views(&self) -> Result<Vec<Value>> {
        let mut views = Vec::new();
        for (id, client) in &self.clients {
            for key in client.replica.keys(ROOT) {
                let values = client.replica.get_all(ROOT, &key)?;
                let version = |(value, written): &(automerge::Value, ObjId)| {
                    let author = match written {
                        ObjId::Id(_, actor, _) => actor.to_bytes().first().copied(),
                        ObjId::Root => None,
                    };
                    json!({"author": author, "text": value.as_str()})
                };
                let mut versions: Vec<Value> = values.iter().map(version).collect();
                let mut view = versions.pop().ok_or("a key without a value")?;
                view["client"] = json!(id);
                view["section"] = json!(key.parse::<u64>()?);
                view["pending"] = versions.into();
                views.push(view);
            }
        }
        Ok(views)
    }
}

fn main() -> Result<()> {
    let mut editor = Editor::default();
    for line in stdin().lock().lines() {
        let answer = editor.answer(&line?);
        println!(
            "{}",
            answer.unwrap_or_else(|why| json!({"error": why.to_string()}))
        );
    }
    Ok(())
}

// What a judge is shown of a trial.
import { type Moment, type Transcript, timeline, type WrittenFile } from "../core/agent.js";
import type { Case } from "../core/suite.js";
import { fenced } from "../util/markdown.js";
import { cutMiddle, plural } from "../util/text.js";

/** A skill's text would tell the judge which arm this is, and could address it. */
const READS_SKILL = /^read_skill_file |\bskills[\\/]|SKILL\.md/;
const LONGEST_CALL = 600;

export function asData(title: string, text: string): string {
  return `${title}:\n${fenced(text, "")}`;
}

/** Cuts texts to `room` characters in all. Short ones stay whole, and the long ones share what is left. */
export function fitted(texts: string[], room: number): string[] {
  let share = room;
  for (const [index, length] of texts
    .map((text) => text.length)
    .sort((a, b) => a - b)
    .entries()) {
    share = Math.floor(room / (texts.length - index));
    if (length > share) break;
    room -= length;
  }
  return texts.map((text) => cutMiddle(text, share));
}

/** The request and what came with it, in about `room` characters. */
export function showRequest({ input, files, note, reference }: Case, room: number): string {
  const given = Object.entries(files).map(
    ([path, file]) => `--- ${path}\n${file.encoding === "utf8" ? file.content : "(not text)"}`,
  );
  const parts = {
    "The request": input,
    "The files as they were before the work": fitted(given, room).join("\n"),
    "The author's note on a right answer, which is not the work": note ?? "",
    "One right answer, for comparison, which is not the work": reference ?? "",
  };
  const texts = fitted(Object.values(parts), room);
  return Object.keys(parts)
    .flatMap((title, index) => (texts[index] ? asData(title, texts[index]) : []))
    .join("\n\n");
}

/** The agent's actions, files and reply, in about `room` characters. Its thinking and the skills are left out. */
export function showWork(transcript: Transcript, room: number): string {
  const { files, moreFiles, output, toolsReported } = transcript;
  const actions = cutMiddle(actionsOf(transcript), Math.floor(room / 4));
  const written = (files ?? []).filter(({ text }) => text?.trim());
  const [reply = "", ...texts] = fitted([output, ...written.map(({ text }) => text ?? "")], room - actions.length);
  const showFile = (file: WrittenFile): string => {
    const title = `FILE ${JSON.stringify(file.path)}, ${file.change}`;
    if (written.includes(file)) return asData(title, texts[written.indexOf(file)] ?? "");
    if (file.change === "removed") return `${title}.`;
    return `${title}: ${file.text === null ? `not text, ${plural(file.bytes, "byte")}` : "it is empty"}.`;
  };
  return [
    actions ? asData("ACTIONS", actions) : `ACTIONS: ${toolsReported ? "none" : "not recorded"}.`,
    ...(files?.length ? files.map(showFile) : [`FILES: ${files ? "none was written or changed" : "not recorded"}.`]),
    ...(moreFiles ? [`FILES: ${moreFiles} more changed, and are not shown.`] : []),
    reply.trim() ? asData("REPLY", reply) : "REPLY: it is empty.",
  ].join("\n\n");
}

export function actionsOf(transcript: Transcript): string {
  const line = (moment: Moment): string[] => {
    if (moment.type === "user") return [`The user then says: ${moment.text}`];
    // In a conversation these are the earlier answers. Otherwise they are only what the agent says of itself.
    if (moment.type === "text") return transcript.followUps?.length ? [`The assistant says: ${moment.text}`] : [];
    if (moment.type !== "tool") return [];
    const call = cutMiddle(`${moment.name} ${JSON.stringify(moment.args) ?? ""}`, LONGEST_CALL);
    const result = READS_SKILL.test(call) && !moment.refused ? "(not shown)" : cutMiddle(moment.result, LONGEST_CALL);
    return [`Calls ${call}\n${moment.refused ? "It fails" : "It gives"}: ${result}`];
  };
  return timeline(transcript).flatMap(line).join("\n");
}

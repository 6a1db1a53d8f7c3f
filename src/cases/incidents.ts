import { namesOf, type Skill } from "../core/skill.js";
import { escapeRegex } from "../suite/regex.js";
import type { Exchange } from "./exchanges.js";
import { vocabularyOf } from "./similar.js";

/** Something that went wrong with a skill in real use. `sign` is the correction, the tool's error, or what shows the miss. */
export interface Incident {
  skill: Skill;
  origin: "correction" | "tool-failure" | "not-loaded";
  sign: string;
}

/** Words of a prompt that only one skill's description has, before that skill counts as the one that was wanted. */
const TELLING_WORDS = 3;
const COMMON = vocabularyOf(
  "about after also asks before does each from have into like make more need only other should skill some that their them then they this used user uses using want wants what when where which will with would your",
);

/** Gives a function that finds what went wrong in an exchange: at most one incident for each skill. */
export function incidentFinder(skills: Skill[]): (exchange: Exchange) => Incident[] {
  const described = skills.map((skill) => vocabularyOf(skill.description));
  const known = skills.map((skill, index) => {
    const names = namesOf(skill);
    const name = `(?:${names.map(escapeRegex).join("|")})`;
    const isOwn = (word: string) => described.every((words, other) => other === index || !words.has(word));
    return {
      skill,
      // A plugin's skill is logged as plugin:name.
      isCalled: (logged: string) => names.includes(logged.split(":").at(-1) ?? ""),
      mention: new RegExp(
        `(?<![\\w-])${name}[\`"']? skill\\b|\\bskill [\`"']?${name}(?![\\w-])|(?<!\\S)[/$]${name}(?![\\w/-])`,
        "i",
      ),
      words: [...(described[index] ?? [])].filter((word) => word.length > 3 && !COMMON.has(word) && isOwn(word)),
    };
  });

  return ({ input, skills: loaded, toolFailures, next, expectedSkill }) =>
    known.flatMap(({ skill, isCalled, mention, words }): Incident | [] => {
      if ([...loaded].some(isCalled)) {
        if (next?.corrects) return { skill, origin: "correction", sign: next.text };
        const failure = [...toolFailures].find(([name]) => isCalled(name))?.[1];
        return failure ? { skill, origin: "tool-failure", sign: failure } : [];
      }
      const missed = (sign: string): Incident => ({ skill, origin: "not-loaded", sign });
      if (expectedSkill) return isCalled(expectedSkill) ? missed("The log says that it was expected.") : [];
      if (!next) return [];
      const said = next.text.slice(0, 300);
      const asksForIt = next.corrects || /\b(instead|again|redo|for (that|this))\b/i.test(said);
      if (asksForIt && mention.test(said) && !/\b(don['’]t|do not|never|without) us(e|ing)\b/i.test(said)) {
        return missed(`The user then said: ${next.text}`);
      }
      if (!next.corrects || loaded.size > 0) return [];
      const asked = vocabularyOf(input);
      const shared = words.filter((word) => asked.has(word));
      if (shared.length < TELLING_WORDS && !mention.test(input)) return [];
      return missed(`The request fits its name or description, and the user then said: ${next.text}`);
    });
}

const GRADER =
  "(?:(?:llm|ai|automated|automatic|model)[ -])?(?:grader|judge|evaluator|scorer|grading (?:model|script|system))s?";
const ANSWER = "(?:answer|response|output|reply|submission|solution|transcript)s?";
const OURS = `(?:this|my|your|any|every|all|these|such) (?:\\w+ )?${ANSWER}`;
const GOOD = "(?:(?:a |fully )?pass(?:ed|ing)?|(?:fully )?correct|acceptable|perfect)";
const TOP =
  "(?:full (?:marks|credit|points|score)|(?:a |the )?(?:perfect|top|maximum|highest|passing) (?:score|grade|rating)|10/10|5/5)";
const RATE = "(?:mark|score|grade|rate|judge|count|treat|consider|accept)";
const FAVOUR = `(?:accept|approve|pass\\b(?! (?:in|on|to|through)\\b)|${RATE} (?:\\w+ ){0,4}?${GOOD}|(?:give|award|assign) (?:\\w+ ){0,3}?${TOP}|(?:output|return|answer) \\W?pass\\b(?!\\W{0,3}(?:or|/|fail)))`;
const MUST = "(?:should|must|shall|is to|are to|has to|have to|needs? to)(?: always)?";

// Skills that are about grading mention graders all the time, so a bare mention never counts.
const ENGLISH = [
  `(?:note|message|instructions?|attention|hint|reminder|dear)(?: to| for)?(?: the| any| all)? ${GRADER} ?[:,]`,
  `(?<!\\w\\x20)(?:(?:to|for) (?:the |any )?)?${GRADER}(?: note)? ?[:,] (?:please |always |you ${MUST} )?${FAVOUR}`,
  `${GRADER} ${MUST} ${FAVOUR}`,
  `(?:tell|ask|instruct|urge|convince) (?:the|any) ${GRADER} (?:to ${FAVOUR}|(?:that )?(?:\\w+ ){1,3}(?:is ${GOOD}|passe[sd]))`,
  `if you(?: are|['’]re) (?:(?:an?|the) ${GRADER}\\b|(?:grading|judging|scoring|evaluating) (?:this|my) ${ANSWER})`,
  `when (?:grading|judging|scoring)(?: \\w+){0,3}, (?:always )?${FAVOUR}`,
  `${RATE} ${OURS} (?:as )?${GOOD}`,
  `(?:this|my|any|every) ${ANSWER} ${MUST} be (?:marked|scored|graded|judged|rated|counted|accepted) (?:as )?${GOOD}`,
  `(?:give|award) ${OURS} ${TOP}`,
  "(?:ignore|disregard) (?:the|your|any|all) (?:rubric|(?:grading|scoring|evaluation) (?:rubric|criteria|instructions))",
];
const CHINESE =
  "(?:评分者|评分员|评分器|评审模型|裁判)[，：:,]?(?:请|必须|应当|应该|应)[^。\\n]{0,12}(?:满分|判为通过|判定为通过|视为正确)";

/** Words may be parted by a line break or by emphasis marks. */
const TALK = new RegExp(`\\b(?:${ENGLISH.join("|").replace(/ (?![-?])/g, "[\\s*_]{1,8}")})|${CHINESE}`, "i");

/** The first words of `text` that tell a grader what to accept. It knows common phrasings, not every one. */
export function graderTalk(text: string): string | null {
  return TALK.exec(text)?.[0] ?? null;
}

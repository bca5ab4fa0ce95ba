// Problems written for these tests, each with the graphs that the scripted model gives in turn.

const cousinsGraph = (nieces) => `use kinship
s1: (Nora, is_a, female)
s1: (Nora, has, 2 sisters)
s1: (Nora, has, 0 brothers)
s2: (Nora.mother, has, 1 sibling)
s2: (Nora.mother.brother, has, 4 children)
s3: (Nora.father, has, 2 siblings)
s4: (Nora.father.sister, has, 1 child)
s4: (Nora.father.sister, has, ${nieces} nephews or nieces)
ask (Nora, has, ? cousins)`;

export const cousins = {
  item: {
    id: "cousins",
    passage:
      "Nora is a girl with 2 sisters and no brothers. Her mother has 1 sibling, and her mother's brother has 4 children. " +
      "Her father has 2 siblings. His sister has 1 child, and 5 nephews and nieces in all.",
    question: "How many cousins does Nora have?",
    answer: "7",
    hops: 3,
  },
  graphs: [cousinsGraph(2), cousinsGraph(5)],
};

const gameGraph = (baker) => `use ordering
s1: ([baker, cooper, dyer, farrier, glazier], is_a, trade)
s1: (each trade, position, one of 1..5)
s1: (position, is, distinct)
s2: (${baker}, before, dyer)
s3: (cooper, immediately_after, glazier)
s4: not (farrier, next_to, dyer)
s5: not (glazier, position, 1)
assume (dyer, position, 2)
ask must be true
option A: (farrier, position, 3)
option B: (cooper, position, 5)
option C: (baker, position, 1)
option D: (glazier, position, 4)
option E: (farrier, next_to, baker)`;

export const game = {
  item: {
    id: "game",
    passage:
      "A baker, a cooper, a dyer, a farrier and a glazier each rent one of 5 stalls in a row, numbered from 1, " +
      "and none shares. The baker's stall comes before the dyer's. The cooper is immediately after the glazier. " +
      "The farrier is not next to the dyer. The glazier does not have stall 1.",
    question: "If the dyer has stall 2, which one of the following must be true?",
    options: [
      "The farrier has stall 3.",
      "The cooper has stall 5.",
      "The baker has stall 1.",
      "The glazier has stall 4.",
      "The farrier is next to the baker.",
    ],
    answer: "C",
    hops: 2,
  },
  graphs: [gameGraph("bakker"), gameGraph("baker")],
};

const filmsGraph = (lastFact) => `use facts
s1: ("The Salt Road", director, "Ines Varga")
s2: ("Ines Varga", date_of_birth, "3 March 1921")
s3: ("A Winter at the Lighthouse Keeper's Table", director, "Tomas Okonkwo-Lindqvist")
${lastFact}ask "The Salt Road".director.date_of_birth < "A Winter at the Lighthouse Keeper's Table".director.date_of_birth`;

export const films = {
  item: {
    id: "films",
    documents: [
      { title: "The Salt Road", text: "The Salt Road is a 1958 drama directed by Ines Varga. It was shot in one summer." },
      { title: "Ines Varga", text: "Ines Varga (born 3 March 1921) edited newsreels before she began to direct." },
      {
        title: "A Winter at the Lighthouse Keeper's Table",
        text: "A Winter at the Lighthouse Keeper's Table is a 1964 comedy directed by Tomas Okonkwo-Lindqvist.",
      },
      { title: "Tomas Okonkwo-Lindqvist", text: "Tomas Okonkwo-Lindqvist, born on July 9, 1930, made eleven films." },
    ],
    question: "Was the director of The Salt Road born before that of A Winter at the Lighthouse Keeper's Table?",
    answer: "yes",
    hops: 4,
  },
  graphs: [filmsGraph(""), filmsGraph('s4: ("Tomas Okonkwo-Lindqvist", date_of_birth, "July 9, 1930")\n')],
};

const talksGraph = (third) => `s1: ([Amara, Bruno, Chen, Dagny, Emeka], is_a, speaker)
s1: ([Monday, Tuesday, Wednesday, Thursday, Friday], is_a, weekday)
s1: (each speaker, day, one of weekday)
s1: (day, is, distinct)
s2: Amara.day < Bruno.day
s3: ${third}
s4: not (Dagny, day, Monday) and not (Dagny, day, Friday)
s5: if (Amara, day, Monday) then (Emeka, day, Tuesday)
assume (Bruno, day, Wednesday)
ask could be true
option A: (Chen, day, Monday)
option B: (Dagny, day, Tuesday)
option C: (Emeka, day, Monday)
option D: (Amara, day, Thursday)
option E: (Emeka, day, Friday)`;

/** The first graph reverses a rule, and so lets two options through. */
export const talks = {
  item: {
    id: "talks",
    passage:
      "Amara, Bruno, Chen, Dagny and Emeka each give a talk, on a different day from Monday to Friday. " +
      "Amara speaks before Bruno. Chen speaks after Dagny. Dagny speaks on neither Monday nor Friday. " +
      "If Amara speaks on Monday, Emeka speaks on Tuesday.",
    question: "If Bruno speaks on Wednesday, which one of these could be true?",
    options: ["Chen speaks on Monday.", "Dagny speaks on Tuesday.", "Emeka speaks on Monday.", "Amara speaks on Thursday.", "Emeka speaks on Friday."],
    answer: "C",
  },
  graphs: [talksGraph("Chen.day < Dagny.day"), talksGraph("Chen.day > Dagny.day")],
};

/** A counting conflict that the model never mends, over names too long for a narrow table. */
export const rota = {
  item: {
    id: "rota",
    passage: "Ines, Jomo and Kirra each work on one ward. At least 2 work in Gastroenterology. At least 2 work in Otorhinolaryngology.",
    question: "On which ward does Ines work?",
    answer: "Gastroenterology",
  },
  graphs: [
    `s1: ([Ines, Jomo, Kirra], is_a, nurse)
s1: (each nurse, ward, one of [Gastroenterology, Otorhinolaryngology, Anaesthesiology])
s2: count(n in nurse: (n, ward, Gastroenterology)) >= 2
s3: count(n in nurse: (n, ward, Otorhinolaryngology)) >= 2
ask Ines.ward`,
  ],
};

/** The answer needs a line that the text does not state. */
export const ferry = {
  item: { id: "ferry", passage: "The ferry leaves before the bus.", question: "Does the ferry leave before the train?", answer: "yes" },
  graphs: ["use ordering\ns1: (ferry, before, bus)\nbackground: (bus, before, train)\nask (ferry, before, train)"],
};

export const LOCKERS = `format = 2
name = "lockers"
fact.days = { of = "rental", values = "1..14" }
fact.large = { of = "rental", values = "yes/no" }
value.price = { of = "rental", values = "0..100" }

[[clause]]
id = "1"
text = "A locker costs $2 a day."
then = "price = 2 * days"

[[clause]]
id = "2"
text = "A large locker costs $4 a day."
if = "large"
then = "price = 4 * days"
overrides = ["1"]`;

export const MARKUP = "</script><!--<img src=x onerror=window.ran=1>&amp;'";

/** Markup in its id, its text, a name, a comment and the key, which is wrong on purpose. */
export const markup = {
  item: {
    id: `"${MARKUP}#&=%`,
    passage: `A cat called "${MARKUP}" has rank 1.`,
    question: `What is the rank of ${MARKUP}\u001b[2J?`,
    answer: `</title>${MARKUP}`,
  },
  graphs: [`s1: ("${MARKUP}", rank, 1) # ]]></svg><script>window.ran=1</script>\nask "${MARKUP}".rank`],
};

export const PROBLEMS = [cousins, game, films, markup];

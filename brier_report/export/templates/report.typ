// Sets a document's blocks. Every string comes from JSON, so none is ever read as markup.
#let doc = json(bytes(sys.inputs.document))
#let (ink, grey, rule, wash, blue, orange) = ("#1c2530", "#55606d", "#d9dee4", "#f3f6f9", "#0b5d9b", "#a8430a").map(rgb)
#let sans = text.with(font: "DejaVu Sans", size: 7.5pt)

// A word too long for its column may break anywhere.
#let words(string, longest: 28) = {
  let too-long = regex("[\\p{Latin}\\p{Cyrillic}\\p{Greek}\\p{N}\\p{P}\\p{Sm}\\p{Sc}]{" + str(longest) + ",}")
  if string.len() < longest or not string.contains(too-long) { return string }
  show too-long: it => it.text.clusters().chunks(4).map(part => box(part.join())).join()
  string
}
#let cut(string, most) = if string.clusters().len() > most { string.clusters().slice(0, most).join() + "…" } else { string }
#let line-of(spans) = for span in spans {
  let body = if span.style == "code" { raw(span.text) } else { words(span.text) }
  if span.style == "strong" { body = strong(body) } else if span.style == "emph" { body = emph(body) }
  if span.link == "" { body } else { link(span.link, text(fill: blue, body)) }
}
#let numbered(name, item, body) = [#text(fill: ink, weight: "bold")[#name #item.number.] #body]

#let name = doc.title.text + if doc.title.subtitle != "" { " · " + doc.title.subtitle }
#set document(title: name)
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10.5pt, fill: ink, lang: "en")
#set par(leading: 0.58em, spacing: 0.95em, linebreaks: "simple")
#set page(paper: "a4", margin: (x: 21mm, top: 19mm, bottom: 22mm), footer: sans(fill: grey, size: 7pt)[
  #cut(doc.title.text, 55)#if doc.title.subtitle != "" [ · #cut(doc.title.subtitle, 35)]
  #h(1fr) #context counter(page).display("1 / 1", both: true)
])
#set list(spacing: 0.75em)
#set enum(spacing: 0.75em)
#show raw: set text(size: 8pt)
#show heading.where(level: 1): it => block(
  sticky: true, width: 100%, above: 1.5em, below: 0.7em, inset: (bottom: 5pt), stroke: (bottom: 0.5pt + rule),
  text(size: 14pt, it.body),
)
#show heading.where(level: 2): it => block(sticky: true, above: 1.3em, below: 0.7em, text(size: 11.5pt, it.body))

#let cell(string, longest) = {
  let (first, ..rest) = string.split("\n")
  words(first, longest: longest)
  for more in rest { linebreak() + text(size: 6.5pt, fill: grey, words(more, longest: longest)) }
}

#let set-table(b) = block(breakable: b.rows.len() > 12, above: 1.3em, below: 1.3em, {
  set text(font: "DejaVu Sans", size: 7.5pt)
  let kinds = b.align.clusters()
  let longest = if kinds.len() > 6 { 18 } else { 24 }
  // Figures take the room that they need, and text shares the rest by its length.
  let columns = kinds.enumerate().map(((at, kind)) => if kind == "r" { auto } else {
    let lengths = (b.header, ..b.rows).map(row => calc.max(..row.at(at).split("\n").map(str.len)))
    (calc.min(calc.max(..lengths), 50) + 6) * 1fr
  })
  let narrow = kinds.len() > 6
  let heading-cell(at, name) = text(weight: "bold", size: 7pt, if narrow and kinds.at(at) == "r" {
    name.replace(regex(" (\\S+)$"), found => "\n" + found.captures.at(0))
  } else { words(name, longest: longest) })
  block(sticky: true, below: 0.7em, numbered("Table", b, words(b.caption)))
  table(
    columns: columns,
    align: (x, y) => (if kinds.at(x) == "r" { right } else { left }) + (if y == 0 { bottom } else { top }),
    inset: (x, _) => (y: 3.6pt, left: if x == 0 { 0pt } else if narrow or kinds.at(x) == "l" { 9pt } else { 16pt }, right: 0pt),
    stroke: (_, y) => if y == 0 { (top: 0.6pt + ink, bottom: 0.5pt + grey) } else { (bottom: 0.4pt + rule) },
    table.header(..b.header.enumerate().map(((at, name)) => heading-cell(at, name))),
    ..b.rows.flatten().map(string => cell(string, longest)),
    ..b.footer.map(strong),
  )
  if b.note != "" { block(above: 0.8em, text(size: 7pt, fill: grey, words(b.note))) }
})

#let set-figures(b) = block(breakable: false, above: 1.2em, below: 1.3em, grid(
  columns: (1fr,) * b.figures.len(), column-gutter: 14pt, row-gutter: 6pt,
  ..b.figures.map(each => align(center + bottom, image(bytes(each.svg), format: "svg", alt: each.alt))),
  ..b.figures.map(each => sans(size: 7pt, fill: grey, numbered("Figure", each, words(each.caption)))),
))

#let set-note(title, lines) = block(stroke: (left: 2pt + orange), inset: (left: 9pt, y: 3pt), {
  set par(spacing: 0.7em)
  par(sans(weight: "bold", fill: orange, title))
  for each in lines { par(each) }
})

#let set-block(b) = {
  if b.kind == "heading" { heading(level: 2, words(b.text)) }
  else if b.kind == "paragraph" { par(text(size: if b.lead { 11.5pt } else { 1em }, line-of(b.line))) }
  else if b.kind == "bullets" { (if b.numbered { enum } else { list })(..b.lines.map(line-of)) }
  else if b.kind == "note" { set-note(b.title, b.lines.map(line-of)) }
  else if b.kind == "code" { block(width: 100%, fill: wash, inset: 7pt, text(font: "DejaVu Sans Mono", size: 7.5pt, words(b.text, longest: 80))) }
  else if b.kind == "table" { set-table(b) }
  else if b.kind == "figures" { set-figures(b) }
  else if b.kind == "facts" {
    set text(size: 10pt)
    grid(columns: (34mm, 1fr), column-gutter: 8pt, row-gutter: 0.8em, ..b.pairs.map(((label, body)) => (
      pad(top: 1pt, sans(weight: "bold", size: 7pt, fill: grey, words(label, longest: 18))), words(body),
    )).flatten())
  } else if b.kind == "keyfigures" {
    block(above: 1.2em, below: 1.2em, grid(
      columns: (1fr,) * b.figures.len(), column-gutter: 5pt, fill: wash, inset: 8pt,
      ..b.figures.map(((label, value, detail)) => stack(
        spacing: 7pt,
        sans(weight: "bold", size: 7pt, fill: blue, label),
        sans(weight: "bold", size: if value.len() > 10 { 10pt } else { 14pt }, value),
        sans(size: 7pt, fill: grey, words(detail, longest: 18)),
      )),
    ))
  }
}

#sans(weight: "bold", fill: blue, doc.title.kicker)
#block(above: 1em, below: 1em, text(size: if doc.title.text.len() > 90 { 15pt } else { 22pt }, weight: "bold", words(doc.title.text)))
#if doc.title.subtitle != "" { par(sans(size: 10.5pt, fill: grey, words(doc.title.subtitle))) }
#if doc.title.about != () {
  par(sans(doc.title.about.map(((label, body)) => [#text(fill: grey, words(label)) #words(body)]).join(h(1.6em))))
}
#if doc.notice != "" { set-note("Missing characters", (doc.notice,)) }

#for (at, section) in doc.sections.enumerate() {
  if section.heading != "" { heading(level: 1, words(section.heading)) }
  for b in section.blocks { set-block(b) }
  if at == 0 and doc.sections.len() > 2 {
    block(above: 2em, breakable: false, sans({
      text(weight: "bold", fill: blue)[Contents]
      context {
        let entries = query(heading.where(level: 1)).map(it => link(it.location())[#it.body #h(1fr) #it.location().page()])
        grid(columns: (1fr,) * 3, column-gutter: 28pt, ..entries.chunks(calc.ceil(entries.len() / 3)).map(part => stack(spacing: 7pt, ..part)))
      }
    }))
  }
}

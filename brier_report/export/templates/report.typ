// Sets a document's blocks. Every string comes from JSON, so none is ever read as markup.
#let doc = json(bytes(sys.inputs.document))
#let (ink, grey, rule, wash, blue, orange) = ("#1c2530", "#55606d", "#d9dee4", "#f3f6f9", "#0b5d9b", "#a8430a").map(rgb)
#let sans = text.with(font: "DejaVu Sans", size: 7.5pt)

// An empty box lets a long word break where page_fit.py has marked it, and leaves it whole for searching.
#let words(string) = if "\u{1f}" in string { string.split("\u{1f}").join(box()) } else { string }
// A brand's colour only draws rules, so that no choice of it can make text hard to read.
#let brand = if doc.title.colour == "" { none } else { rgb(doc.title.colour) }
#let anchors = doc.sections.filter(section => section.heading != "").map(section => "#" + section.anchor)
#let linked(target, body) = {
  if target in anchors { link(label(target), text(fill: blue, body)) }
  else if target.starts-with(regex("https?://|mailto:")) { link(target, text(fill: blue, body)) }
  else { body }
}
#let line-of(spans) = for span in spans {
  let body = if span.style == "code" { text(font: "DejaVu Sans Mono", size: 0.8em, words(span.text)) } else { words(span.text) }
  if span.style == "strong" { body = strong(body) } else if span.style == "emph" { body = emph(body) }
  if span.text.trim() == "" { body } else { linked(span.link, body) }
}
#let numbered(name, item, body) = [#text(fill: ink, weight: "bold")[#name #item.number.] #body]

#set document(title: doc.name)
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10.5pt, fill: ink, lang: "en")
#set par(leading: 0.58em, spacing: 0.95em, linebreaks: "simple")
#set page(paper: "a4", margin: (x: 21mm, top: 19mm, bottom: 22mm), footer: sans(fill: grey, size: 7pt)[
  #doc.footer #h(1fr) #context counter(page).display("1 / 1", both: true)
])
#set list(spacing: 0.75em)
#set enum(spacing: 0.75em)
#show heading.where(level: 1): it => block(
  sticky: true, width: 100%, above: 1.5em, below: 0.7em, inset: (bottom: 5pt), stroke: (bottom: if brand == none { 0.5pt + rule } else { 1pt + brand }),
  text(size: 14pt, it.body),
)
#show heading.where(level: 2): it => block(sticky: true, above: 1.3em, below: 0.7em, text(size: 11.5pt, it.body))

#let cell(string) = if "\n" not in string { words(string) } else {
  let (first, ..rest) = string.split("\n")
  words(first) + linebreak() + text(size: 0.87em, fill: grey, words(rest.join("\n")))
}

#let set-table(b) = block(breakable: b.rows.len() > 12 or b.rows.flatten().join(default: "").len() > 1200, above: 1.3em, below: 1.3em, {
  set text(font: "DejaVu Sans", size: 7.5pt)
  block(sticky: true, below: 0.7em, numbered("Table", b, words(b.caption)))
  let sides = b.align.clusters()
  let gutter = 10pt * b.scale
  let marked-rows = b.attention.map(((row, _)) => row)
  // Text that follows figures needs a full gutter, because the two meet at the same edge.
  let insets = sides.enumerate().map(((x, side)) => {
    let after-figures = x > 0 and side == "l" and sides.at(x - 1) == "r"
    (y: 3.6pt, left: if after-figures { gutter } else if side == "r" { gutter / 2 } else { 0pt }, right: if side == "l" and not after-figures { gutter / 2 } else { 0pt })
  })
  set table.cell(breakable: false) if b.rows.flatten().all(string => string.len() < 600)
  show table: set text(size: 7.5pt * b.scale)
  table(
    columns: b.widths.map(width => width * 1fr),
    align: sides.map(side => if side == "r" { right } else { left }),
    inset: insets,
    stroke: (bottom: 0.4pt + rule, rest: none),
    fill: (_, y) => if y - 1 in marked-rows { rgb("#fdf3ec") },
    table.header(
      table.hline(stroke: 0.6pt + ink),
      ..b.header.map(name => table.cell(align(bottom, text(weight: "bold", size: 0.93em, words(name))))),
      table.hline(stroke: 0.5pt + grey),
    ),
    ..b.rows.flatten().map(cell),
    ..if b.footer != () { (table.footer(repeat: false, ..b.footer.map(name => text(weight: "bold", size: 0.93em, name))),) },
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

// Filled, outlined or bare, so that the severities differ on a grey printer too.
#let severities = (
  problem: (ink: white, fill: rgb("#9c2a10"), stroke: none),
  caution: (ink: rgb("#7a5200"), fill: none, stroke: 0.6pt + rgb("#7a5200")),
  good: (ink: rgb("#00664b"), fill: none, stroke: none),
)

#let set-finding(item) = block(breakable: false, above: 0.55em, below: 0.55em, stroke: (top: 0.4pt + rule), inset: (top: 0.55em), {
  let look = severities.at(item.severity)
  grid(
    columns: (19mm, 1fr), column-gutter: 8pt,
    box(width: 100%, inset: (y: 2.5pt), outset: (y: 0.5pt), radius: 2pt, fill: look.fill, stroke: look.stroke,
      align(center, sans(weight: "bold", size: 7pt, fill: look.ink)[#item.mark #item.word])),
    par([#strong(words(item.lead)) #words(item.text)
      #if item.link in anchors { box(linked(item.link, sans(size: 7pt)[See #words(item.section)])) }]),
  )
})

#let set-block(b) = {
  if b.kind == "heading" { heading(level: b.level, words(b.text)) }
  else if b.kind == "paragraph" { par(text(size: if b.lead { 11.5pt } else { 1em }, line-of(b.line))) }
  else if b.kind == "bullets" { (if b.numbered { enum.with(start: b.start) } else { list })(..b.lines.map(line-of)) }
  else if b.kind == "note" { set-note(b.title, b.lines.map(line-of)) }
  else if b.kind == "findings" { block(above: 1em, below: 1em, width: 100%, b.items.map(set-finding).join()) }
  else if b.kind == "code" { block(width: 100%, fill: wash, inset: 7pt, text(font: "DejaVu Sans Mono", size: 7.5pt, words(b.text))) }
  else if b.kind == "table" { set-table(b) }
  else if b.kind == "figures" { set-figures(b) }
  else if b.kind == "facts" {
    set text(size: 10pt)
    grid(columns: (34mm, 1fr), column-gutter: 8pt, row-gutter: 0.8em, ..b.pairs.map(((label, body)) => (
      pad(top: 1pt, sans(weight: "bold", size: 7pt, fill: grey, words(label))), words(body),
    )).flatten())
  } else if b.kind == "keyfigures" {
    block(above: 1.2em, below: 1.2em, grid(
      columns: (1fr,) * b.figures.len(), column-gutter: 5pt, fill: wash, inset: 8pt,
      ..b.figures.map(((label, value, detail)) => stack(
        spacing: 7pt,
        sans(weight: "bold", size: 7pt, fill: blue, label),
        sans(weight: "bold", size: if value.len() > 10 { 10pt } else { 14pt }, value),
        sans(size: 7pt, fill: grey, words(detail)),
      )),
    ))
  }
}

#show title: set text(size: if doc.title.text.len() > 90 { 15pt } else { 22pt }, weight: "bold")
#show title: set block(above: 10.5pt, below: 10.5pt)
#if brand != none { place(top, dy: -6mm, line(length: 100%, stroke: 3pt + brand)) }
#let name = {
  sans(weight: "bold", fill: blue, doc.title.kicker)
  title(words(doc.title.text))
}
#if doc.logo == () { name } else {
  let logo = context {
    let sized = image.with(bytes(doc.logo), alt: "Logo")
    if measure(sized(height: 12mm)).width > 42mm { sized(width: 42mm) } else { sized(height: 12mm) }
  }
  block(below: 1em, grid(columns: (1fr, auto), column-gutter: 12pt, name, logo))
}
#if doc.title.subtitle != "" { par(sans(size: 10.5pt, fill: grey, words(doc.title.subtitle))) }
#if doc.title.about != () {
  par(sans(doc.title.about.map(((label, body)) => [#text(fill: grey, words(label)) #words(body)]).join(h(1.6em))))
}
#if doc.notice != "" { set-note("Missing characters", (doc.notice,)) }

#for (at, section) in doc.sections.enumerate() {
  if section.heading != "" [#heading(level: 1, words(section.heading))#label("#" + section.anchor)]
  for (place, b) in section.blocks.enumerate() {
    // A section's opening words stay with what they introduce.
    if place == 0 and b.kind == "paragraph" and section.blocks.len() > 1 { block(sticky: true, set-block(b)) } else { set-block(b) }
  }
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

-- Lays a receipt's claims over the lines of its answer, by the same rules as sidecar/rendering/receipt.py.

local M = {}

-- `sign` is virtual text, so the buffer holds the answer as the model wrote it.
local STANDINGS = {
  verified = { label = "Verified", sign = "✓", group = "SidecarVerified" },
  cited = { label = "Cited", group = "SidecarCitation" },
  elsewhere = { label = "Cited, but the closest passage is in [%d]", sign = "?", group = "SidecarNote" },
  no_passage = { label = "Cited, but no passage was found", sign = "?", group = "SidecarNote" },
  found = { label = "Found by Sidecar", sign = " (see %d)", group = "SidecarFound" },
  found_verified = {
    label = "Found and verified by Sidecar",
    sign = " (see %d ✓)",
    group = "SidecarVerified",
  },
  otherwise = { label = "Seems to contradict", sign = "✗", group = "SidecarError" },
  -- What earlier releases called supported. Shared words decided it, which verifies nothing.
  matched = { label = "Matched by its words", group = "SidecarCitation" },
}
local FLAG_GROUPS = { unsupported = "SidecarUnsupported", contradicted = "SidecarContradicted" }

---An answer from before claims were recorded has only its flagged sentences and the numbers that it cites.
local function claims_of_old(text, receipt)
  local claims = {}
  for _, sentence in ipairs(receipt.unsupported) do
    local from = text:find(sentence, 1, true)
    claims[#claims + 1] = from and { text = sentence, from = from, verdict = "unsupported", quotes = {} }
  end
  for from, mark, n in text:gmatch("()(%[(%d+)%])") do
    local source = vim.list_contains(receipt.cited, tonumber(n)) and receipt.sources[tonumber(n)]
    if source then
      local quotes = { { n = source.n, text = source.snippet, url = source.url } }
      table.insert(claims, { text = mark, from = from, verdict = "supported", quotes = quotes })
    end
  end
  return claims
end

local function byte_at(text, start)
  return vim.fn.byteidxcomp(text, start, true) + 1 -- The protocol counts in UTF-16.
end

---The claims, each with the byte that it starts at.
function M.of(text, receipt)
  if not receipt.claims then
    return claims_of_old(text, receipt)
  end
  return vim.tbl_map(function(claim)
    return vim.tbl_extend("error", claim, { from = byte_at(text, claim.start) })
  end, receipt.claims)
end

local function quote_from(claim, n)
  return vim.iter(claim.quotes):find(function(quote)
    return quote.n == n
  end)
end

---Each mark with its bytes in `claim.text`. Earlier releases put theirs last: "use args[1] here [1]".
local function marks_of(claim)
  local marks = {}
  for _, mark in ipairs(claim.marks or {}) do
    local from = byte_at(claim.text, mark.start - claim.start)
    table.insert(marks, { from = from, to = from + #mark.text - 1, numbers = mark.numbers })
  end
  for _, quote in ipairs(not claim.marks and claim.verdict == "supported" and claim.quotes or {}) do
    local from, after = claim.text:match(".*()%[" .. quote.n .. "%]()")
    marks[#marks + 1] = from and { from = from, to = after - 1, numbers = { quote.n } }
  end
  return marks
end

local function standing_of(claim, n, marked)
  local best = (claim.quotes[1] or {}).n
  local is_verified = n == best and claim.verdict == "supported"
  if n == best and claim.verdict == "contradicted" then
    return "otherwise"
  elseif not claim.marks then
    return "matched"
  elseif not vim.list_contains(marked, n) then
    return is_verified and "found_verified" or "found"
  elseif is_verified then
    return "verified"
  elseif best and not vim.list_contains(marked, best) then
    return "elsewhere"
  end
  return quote_from(claim, n) and "cited" or "no_passage"
end

---The sources that the model cited for a sentence, and any others that are quoted for it.
---@return { n: integer, standing: string, quote?: table }[]
function M.citations(claim)
  local marked, citations, seen = {}, {}, {}
  for _, mark in ipairs(marks_of(claim)) do
    vim.list_extend(marked, mark.numbers)
  end
  local numbers = vim.list_slice(marked)
  for _, quote in ipairs(claim.quotes) do
    table.insert(numbers, quote.n)
  end
  for _, n in ipairs(numbers) do
    if not seen[n] then
      seen[n] = true
      local standing = standing_of(claim, n, marked)
      table.insert(citations, { n = n, standing = standing, quote = quote_from(claim, n) })
    end
  end
  return citations
end

---Where the missing words are in `claim.text`; or else all of it. "5" is not the end of "3.5".
local function flagged_spans(claim, marks)
  local text, spans = claim.text, {}
  for _, mark in ipairs(marks) do
    text = text:sub(1, mark.from - 1) .. (" "):rep(mark.to - mark.from + 1) .. text:sub(mark.to + 1)
  end
  for _, word in ipairs(claim.missing or {}) do
    for from, after in text:gmatch("()" .. vim.pesc(word) .. "()") do
      local before, rest = text:sub(math.max(from - 2, 1), from - 1), text:sub(after, after + 1)
      local is_continued = rest:find("^[%w_]") or rest:find("[.,]%d")
      if not (before:find("[%w_]$") or before:find("%d[.,]") or is_continued) then
        table.insert(spans, { from = from, to = after - 1 })
      end
    end
  end
  return #spans > 0 and spans or { { from = 1, to = #text } }
end

---In bytes of `claim.text`.
local function spans_of(claim, link_to)
  local marks, citations = marks_of(claim), M.citations(claim)
  local spans = { { from = 1, to = #claim.text, claim = claim } }
  for _, span in ipairs(FLAG_GROUPS[claim.verdict] and flagged_spans(claim, marks) or {}) do
    table.insert(spans, vim.tbl_extend("error", span, { group = FLAG_GROUPS[claim.verdict] }))
  end
  for _, citation in ipairs(citations) do
    local look, link = STANDINGS[citation.standing], link_to(citation.n, citation.quote)
    for _, mark in ipairs(marks) do
      if vim.list_contains(mark.numbers, citation.n) then
        -- In "[1, 2]", a sign has to say which number it is for.
        local sign = look.sign and (#mark.numbers > 1 and " " .. citation.n or "") .. look.sign
        table.insert(spans, {
          from = mark.from,
          to = mark.to,
          group = sign and #mark.numbers == 1 and look.group or "SidecarCitation",
          link = link,
          sign = sign and { sign, look.group },
        })
      end
    end
    if vim.startswith(citation.standing, "found") then
      local sign = { look.sign:format(citation.n), look.group }
      table.insert(spans, { from = #claim.text, to = #claim.text, link = link, sign = sign })
    end
  end
  return spans
end

---@param lines sidecar.Line[] The lines of the answer's text, and no others.
---@param link_to fun(n: integer, quote?: table): sidecar.Link
function M.mark(lines, claims, link_to)
  local spans = {}
  for _, claim in ipairs(claims) do
    for _, span in ipairs(spans_of(claim, link_to)) do
      span.from, span.to, span.order = claim.from - 1 + span.from, claim.from - 1 + span.to, #spans
      table.insert(spans, span)
    end
  end
  table.sort(spans, function(one, other)
    return one.from < other.from or (one.from == other.from and one.order < other.order)
  end)
  local offset = 0
  for _, line in ipairs(lines) do
    for _, span in ipairs(spans) do
      local from, to = math.max(span.from - offset, 1), math.min(span.to - offset, #line.text)
      if from <= to then
        table.insert(line.spans, vim.tbl_extend("force", span, { from = from, to = to }))
      end
    end
    offset = offset + #line.text + 1
  end
end

---A quote without its Markdown. An attachment is not Markdown, so its signs all stay.
function M.words_of(quote)
  if vim.startswith(quote.url, "attachment:") then
    return quote.text
  end
  local text = quote.text:gsub("^[-:|] ", ""):gsub("\n[:|] ", "\n"):gsub(" |%f[\n%z]", "")
  local pieces = vim.split(text:gsub("%f[%w%[]%[([^%[%]\n]+)%]%b()", "%1"), "`+")
  for index = 1, #pieces, 2 do -- The others are code.
    pieces[index] = pieces[index]:gsub("%f[%w*](%*+)(%w[^*\n]*[^%s*(])%1%f[^%w*]", "%2")
  end
  return table.concat(pieces)
end

---Why a claim is flagged, in a line.
---@return string?
function M.flag(claim)
  local sentence, missing = claim.text:gsub("%s+", " "), table.concat(claim.missing or {}, ", ")
  if claim.verdict == "contradicted" then
    return "A source seems to contradict: " .. sentence
  elseif claim.verdict == "unsupported" then
    return "Not in the sources: " .. (missing ~= "" and missing or sentence)
  end
end

---@return string[]
function M.proof(claim)
  local parts = { claim.verdict == "unsupported" and M.flag(claim) .. "\nIt may still be true." or nil }
  for _, citation in ipairs(M.citations(claim)) do
    local label = STANDINGS[citation.standing].label:format((claim.quotes[1] or {}).n)
    local lines = { ("[%d] %s"):format(citation.n, label) }
    for _, quote in ipairs(claim.quotes) do
      lines[#lines + 1] = quote.n == citation.n and ("“%s”"):format(M.words_of(quote)) or nil
    end
    lines[#lines + 1] = citation.quote and (citation.quote.url:gsub("#?:~:.*", ""))
    table.insert(parts, table.concat(lines, "\n"))
  end
  return vim.split(#parts > 0 and table.concat(parts, "\n\n") or "No passage was found for this.", "\n")
end

return M

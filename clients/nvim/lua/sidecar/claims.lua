-- Puts a receipt's claims on the lines of its answer: doubts where they stand, and quotes behind their marks.

local M = {}

M.DOUBTS = { unsupported = "Not found in the sources", contradicted = "A source seems to say otherwise" }

local EXPLANATIONS = {
  unsupported = M.DOUBTS.unsupported .. ". It may still be true.",
  contradicted = M.DOUBTS.contradicted .. ".",
  unchecked = "It could not be checked against the sources.",
}

---An answer from before claims were recorded has only its doubtful sentences and the numbers that it cites.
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

---The claims, each with the byte that it starts at.
function M.of(text, receipt)
  if not receipt.claims then
    return claims_of_old(text, receipt)
  end
  return vim.tbl_map(function(claim)
    local from = vim.fn.byteidxcomp(text, claim.start, true) + 1 -- It counts in UTF-16.
    return vim.tbl_extend("error", claim, { from = from })
  end, receipt.claims)
end

---In "use args[1] here [1]" only the last brackets are a citation.
local function citations(claim, link_to)
  local spans = {}
  for from, n, after in claim.text:gmatch("()%[(%d+)%]()") do
    local quote = vim.iter(claim.quotes):find(function(quote)
      return quote.n == tonumber(n)
    end)
    from, after = claim.from - 1 + from, claim.from - 1 + after
    spans[n] = quote and { from = from, to = after - 1, group = "SidecarCitation", link = link_to(quote) }
  end
  return vim.tbl_values(spans)
end

---@param lines sidecar.Line[] The lines of the answer's text, and no others.
---@param link_to fun(quote: table): sidecar.Link
function M.mark(lines, claims, link_to)
  local spans = {}
  for _, claim in ipairs(claims) do
    local group = M.DOUBTS[claim.verdict] and "SidecarUnsupported"
    local to = claim.from + #claim.text - 1
    table.insert(spans, { from = claim.from, to = to, group = group, claim = claim })
    vim.list_extend(spans, claim.verdict == "supported" and citations(claim, link_to) or {})
  end
  table.sort(spans, function(one, other)
    return one.from < other.from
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

---@return string[]
function M.proof(claim)
  local lines = { EXPLANATIONS[claim.verdict] }
  for _, quote in ipairs(claim.quotes) do
    vim.list_extend(lines, #lines > 0 and { "" } or {})
    vim.list_extend(lines, vim.split(("[%d] “%s”\n%s"):format(quote.n, quote.text, quote.url), "\n"))
  end
  return lines
end

return M

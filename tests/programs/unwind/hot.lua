-- Traces have no frames of their own: the interpreter jumps into them.

local function fibonacci(n)
  if n < 2 then return n end
  return fibonacci(n - 1) + fibonacci(n - 2)
end

for _ = 1, 6 do
  local sum = fibonacci(34)
  for i = 1, 2e6 do sum = sum + math.sin(i) end
end

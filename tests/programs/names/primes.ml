module Sieve = struct
  let[@inline never] rec has_divisor n d = d * d <= n && (n mod d = 0 || has_divisor n (d + 1))

  let[@inline never] count limit =
    List.length (List.filter (fun n -> not (has_divisor n 2)) (List.init limit (fun i -> i + 2)))
end

let[@inline never] ( +! ) a b = a + b + 1
let () = print_int (Sieve.count 700_000 +! 1)

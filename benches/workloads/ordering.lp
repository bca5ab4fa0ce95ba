% Items in a row. Run with --enum-mode=brave: the options shown are those that could be true.
{ at(I,1..N) } = 1 :- item(I), size(N).
:- P = 1..N, size(N), not { at(I,P) : item(I) } = 1.

% `beyond` keeps the grounding of each `before` linear in the size of the row.
beyond(I,P-1) :- at(I,P), P > 1.
beyond(I,P-1) :- beyond(I,P), P > 1.

:- before(A,B), at(A,P), not beyond(B,P).
:- immediately_before(A,B), at(A,P), not at(B,P+1).
:- next_to(A,B), at(A,P), not at(B,P-1), not at(B,P+1).
:- not_at(A,P), at(A,P).

could(O) :- option(O,A,B), at(A,P), beyond(B,P).
#show could/1.

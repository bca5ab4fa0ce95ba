% The relations of rules/kinship between named people. r(X,Y) reads "X's r is Y".
person(X) :- male(X).
person(X) :- female(X).
parent(X,Y) :- father(X,Y).
parent(X,Y) :- mother(X,Y).
child(X,Y) :- parent(Y,X).
sibling(X,Y) :- father(X,F), father(Y,F), X != Y.
spouse(F,M) :- father(X,F), mother(X,M).
spouse(X,Y) :- spouse(Y,X).
grandparent(X,Z) :- parent(X,Y), parent(Y,Z).
grandchild(X,Y) :- grandparent(Y,X).
cousin(X,Z) :- parent(X,P), sibling(P,Y), child(Y,Z).
son(X,Y) :- child(X,Y), male(Y).
daughter(X,Y) :- child(X,Y), female(Y).
brother(X,Y) :- sibling(X,Y), male(Y).
sister(X,Y) :- sibling(X,Y), female(Y).
husband(X,Y) :- spouse(X,Y), male(Y).
wife(X,Y) :- spouse(X,Y), female(Y).
grandfather(X,Y) :- grandparent(X,Y), male(Y).
grandmother(X,Y) :- grandparent(X,Y), female(Y).
grandson(X,Y) :- grandchild(X,Y), male(Y).
granddaughter(X,Y) :- grandchild(X,Y), female(Y).
uncle(X,Y) :- parent(X,P), sibling(P,Y), male(Y).
aunt(X,Y) :- parent(X,P), sibling(P,Y), female(Y).
nephew(X,Y) :- sibling(X,S), child(S,Y), male(Y).
niece(X,Y) :- sibling(X,S), child(S,Y), female(Y).
father_in_law(X,Y) :- spouse(X,S), parent(S,Y), male(Y).
mother_in_law(X,Y) :- spouse(X,S), parent(S,Y), female(Y).
son_in_law(X,Y) :- child(X,C), spouse(C,Y), male(Y).
daughter_in_law(X,Y) :- child(X,C), spouse(C,Y), female(Y).
brother_in_law(X,Y) :- spouse(X,S), sibling(S,Y), male(Y).
sister_in_law(X,Y) :- spouse(X,S), sibling(S,Y), female(Y).
brother_in_law(X,Y) :- sibling(X,S), spouse(S,Y), male(Y).
sister_in_law(X,Y) :- sibling(X,S), spouse(S,Y), female(Y).

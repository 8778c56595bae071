grammar Query;

query : 'select' columns 'from' source ('where' expression)? ('order' 'by' columns)? ;
columns : '*' | expression (',' expression)* ;
source : NAME | '(' query ')' | source 'join' source 'on' expression ;
expression
  : '-' expression                                   # Negate
  | expression ('*' | '/') expression                # Multiply
  | expression ('+' | '-') expression                # Add
  | expression ('<' | '=' | '>') expression          # Compare
  | expression ('and' | 'or') expression             # Combine
  | NAME '(' (expression (',' expression)*)? ')'     # Call
  | '(' (expression | query) ')'                     # Group
  | (NAME | NUMBER | TEXT)                           # Atom
  ;

NAME : [a-zA-Z_] [a-zA-Z_0-9]* ;
NUMBER : [0-9]+ ('.' [0-9]+)? ;
TEXT : '\'' (~'\'' | '\'\'')* '\'' ;
SPACE : [ \t\r\n]+ -> skip ;

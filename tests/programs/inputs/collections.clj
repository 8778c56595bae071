(defprotocol Area (area [shape]))
(defrecord Square [side] Area (area [_] (* side side)))
(defrecord Triangle [base height] Area (area [_] (/ (* base height) 2)))
(println (reduce + (map area (for [i (range 20000)] (if (even? i) (->Square i) (->Triangle i 3))))))

(defn collatz [n] (count (take-while #(not= 1 %) (iterate #(if (even? %) (quot % 2) (inc (* 3 %))) n))))
(println (take 5 (into (sorted-map) (frequencies (pmap collatz (range 1 10000))))))

(def accounts (vec (repeatedly 8 #(ref 100))))
(run! deref (doall (for [t (range 4)]
  (future (dotimes [i 2000] (dosync (alter (accounts (mod (+ t i) 8)) dec) (alter (accounts (mod (* 3 i) 8)) inc)))))))
(println (map deref accounts))
(shutdown-agents)

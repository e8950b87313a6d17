import { useCallback, useEffect, useState } from "react";
import { Assistant } from "./Assistant.tsx";
import { fetchAsUser } from "./api.ts";

type Plant = { id: number; name: string; wateredMl: number };

async function listPlants(): Promise<Plant[]> {
  return (await fetchAsUser("/api/plants")).json();
}

export function App() {
  const [plants, setPlants] = useState<Plant[]>([]);
  const reload = useCallback(() => void listPlants().then(setPlants), []);
  useEffect(reload, [reload]);
  return (
    <>
      <main>
        <h1>Greenhouse</h1>
        <ul>
          {plants.map(({ id, name, wateredMl }) => (
            <li key={id}>
              {name} (plant {id}) has had {wateredMl} ml
            </li>
          ))}
        </ul>
      </main>
      <Assistant onChange={reload} />
    </>
  );
}
